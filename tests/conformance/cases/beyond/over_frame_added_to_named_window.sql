-- A window definition may add a frame to a named one.
-- beyond Flink: ignores the frame

CREATE TABLE readings (
  sensor STRING,
  reading INT,
  celsius DOUBLE,
  read_time TIMESTAMP(3),
  WATERMARK FOR read_time AS read_time - INTERVAL '10' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_readings.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT sensor, reading, SUM(reading) OVER (w ROWS 1 PRECEDING) AS pair
FROM readings WINDOW w AS (PARTITION BY sensor ORDER BY read_time);

-- expect updating
-- [null, 5, 5]
-- [null, 6, 11]
-- [s1, 1, 9]
-- [s1, 10, 10]
-- [s1, 12, 22]
-- [s1, 14, 14]
-- [s1, 14, 26]
-- [s1, 25, 28]
-- [s1, 3, 17]
-- [s1, 8, 33]
-- [s1, 8, 9]
-- [s1, null, 14]
-- [s2, 11, 11]
-- [s2, 2, 13]
-- [s2, 7, 16]
-- [s2, 7, 7]
-- [s2, 9, 16]
-- [s2, null, 7]
-- [s2, null, null]
-- [s2, null, null]
-- [s2, null, null]
-- [s3, -3, -3]
-- [s3, -3, -3]
-- [s3, -8, -11]
-- [s3, 0, -8]
-- [s3, 4, 1]
