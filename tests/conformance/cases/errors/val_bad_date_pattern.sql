-- A letter that means nothing in a date pattern is refused.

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
  DATE_FORMAT(ts, 'yyyy-MM-ddTHH') AS hour_key
FROM times;

-- expect error: pattern
