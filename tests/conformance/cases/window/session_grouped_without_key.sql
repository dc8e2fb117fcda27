-- Sessions can be grouped by their bounds alone.

CREATE TABLE clicks (
  visitor STRING,
  page STRING,
  dwell_ms INT,
  click_time TIMESTAMP(3),
  WATERMARK FOR click_time AS click_time - INTERVAL '60' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_clicks.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT window_start, window_end, COUNT(*) AS n
FROM TABLE(SESSION(TABLE clicks PARTITION BY visitor, DESCRIPTOR(click_time), INTERVAL '30' SECOND))
GROUP BY window_start, window_end;

-- expect updating
-- [2024-03-15T09:00, 2024-03-15T09:00:55, 3]
-- [2024-03-15T09:00:02, 2024-03-15T09:01:02, 2]
-- [2024-03-15T09:00:11, 2024-03-15T09:01:05, 2]
-- [2024-03-15T09:00:40, 2024-03-15T09:02, 3]
-- [2024-03-15T09:01:02.001, 2024-03-15T09:01:55, 2]
-- [2024-03-15T09:01:20, 2024-03-15T09:02:15, 2]
-- [2024-03-15T09:01:30, 2024-03-15T09:02:30, 2]
-- [2024-03-15T09:02:10, 2024-03-15T09:02:40, 1]
-- [2024-03-15T09:02:15, 2024-03-15T09:02:45, 1]
-- [2024-03-15T09:05, 2024-03-15T09:05:59.999, 2]
-- [2024-03-15T09:05, 2024-03-15T09:06:35, 4]
-- [2024-03-15T09:06, 2024-03-15T09:06:30, 1]
-- [2024-03-15T09:06:40, 2024-03-15T09:07:10, 1]
-- [2024-03-15T09:06:45, 2024-03-15T09:07:30, 2]
-- [2024-03-15T09:06:50, 2024-03-15T09:07:20, 1]
-- [2024-03-15T09:08:30, 2024-03-15T09:09, 1]
