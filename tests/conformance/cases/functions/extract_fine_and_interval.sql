-- EXTRACT of fractions of a second, of ISO fields and of intervals.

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
  id,
  EXTRACT(MILLISECOND FROM ts) AS millis,
  EXTRACT(EPOCH FROM ts) AS seconds,
  EXTRACT(ISOYEAR FROM d) AS iso_year,
  EXTRACT(CENTURY FROM d) AS century_number,
  EXTRACT(HOUR FROM n * INTERVAL '7' HOUR) AS hours_over,
  EXTRACT(YEAR FROM n * INTERVAL '5' MONTH) AS whole_years
FROM times
WHERE id <> 6;

-- expect append
-- [1, 123, 1709214330, 2024, 21, 12, 5]
-- [2, 0, 1706659200, 2024, 21, 7, 0]
-- [3, 999, 1704067199, 2023, 21, 14, 0]
-- [4, 500, 1609675200, 2020, 21, -14, 0]
-- [5, 0, 0, 1970, 20, 0, 0]
-- [7, null, null, null, null, 7, 0]
-- [8, 10, 1735545909, 2025, 21, null, null]
-- [9, 0, 1711848600, 2024, 21, -7, 0]
