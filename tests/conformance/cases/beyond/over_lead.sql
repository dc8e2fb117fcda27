-- LEAD fills in a row once the next one has come.
-- beyond Flink: refuses LEAD in a stream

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
SELECT sensor, reading, LEAD(reading) OVER (PARTITION BY sensor ORDER BY read_time) AS next_reading
FROM readings;

-- expect updating
-- [null, 5, 6]
-- [null, 6, null]
-- [s1, 1, 8]
-- [s1, 10, 12]
-- [s1, 12, 14]
-- [s1, 14, 3]
-- [s1, 14, null]
-- [s1, 25, 8]
-- [s1, 3, 25]
-- [s1, 8, 1]
-- [s1, 8, null]
-- [s1, null, 14]
-- [s2, 11, 2]
-- [s2, 2, null]
-- [s2, 7, 9]
-- [s2, 7, null]
-- [s2, 9, 7]
-- [s2, null, 11]
-- [s2, null, 7]
-- [s2, null, null]
-- [s2, null, null]
-- [s3, -3, -8]
-- [s3, -3, 4]
-- [s3, -8, 0]
-- [s3, 0, -3]
-- [s3, 4, null]
