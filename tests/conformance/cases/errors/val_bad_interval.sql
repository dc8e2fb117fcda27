-- A field of an interval that is out of range is refused.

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
  ts + INTERVAL '1:75' HOUR TO MINUTE AS later
FROM times;

-- expect error: 1:75
