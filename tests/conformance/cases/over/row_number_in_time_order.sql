-- ROW_NUMBER without a bound numbers rows as time passes.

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
SELECT sensor, read_time, ROW_NUMBER() OVER (PARTITION BY sensor ORDER BY read_time) AS seq FROM readings;

-- expect append
-- [null, 2024-03-15T08:00:21, 1]
-- [null, 2024-03-15T08:00:29, 2]
-- [s1, 2024-03-15T08:00, 1]
-- [s1, 2024-03-15T08:00:02, 2]
-- [s1, 2024-03-15T08:00:05, 3]
-- [s1, 2024-03-15T08:00:10, 4]
-- [s1, 2024-03-15T08:00:15, 5]
-- [s1, 2024-03-15T08:00:20, 6]
-- [s1, 2024-03-15T08:00:30, 7]
-- [s1, 2024-03-15T08:01:30, 8]
-- [s1, 2024-03-15T08:01:34, 9]
-- [s1, 2024-03-15T08:01:40, 10]
-- [s2, 2024-03-15T08:00, 1]
-- [s2, 2024-03-15T08:00:04, 2]
-- [s2, 2024-03-15T08:00:09, 3]
-- [s2, 2024-03-15T08:00:14, 4]
-- [s2, 2024-03-15T08:00:24, 5]
-- [s2, 2024-03-15T08:00:25, 6]
-- [s2, 2024-03-15T08:00:33, 7]
-- [s2, 2024-03-15T08:01:35, 8]
-- [s2, 2024-03-15T08:01:45, 9]
-- [s3, 2024-03-15T08:00:06, 1]
-- [s3, 2024-03-15T08:00:16.001, 2]
-- [s3, 2024-03-15T08:00:26, 3]
-- [s3, 2024-03-15T08:01:32, 4]
-- [s3, 2024-03-15T08:01:41, 5]
