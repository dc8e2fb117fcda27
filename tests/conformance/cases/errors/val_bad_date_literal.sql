-- A date that does not exist is refused.

CREATE TABLE times (
  id INT,
  ts TIMESTAMP(3),
  d DATE,
  tm TIME(0),
  n INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_times.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT
  ts > TIMESTAMP '2024-02-30 00:00:00' AS is_later
FROM times;

-- expect error: 2024-02-30
