-- A filter between SESSION and its aggregate applies before sessions are cut.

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
SELECT visitor, window_start, window_end, COUNT(*) AS n
FROM TABLE(SESSION(TABLE clicks PARTITION BY visitor, DESCRIPTOR(click_time), INTERVAL '30' SECOND))
WHERE page <> 'home' GROUP BY visitor, window_start, window_end;

-- expect append
-- [ann, 2024-03-15T09:00:10, 2024-03-15T09:00:55, 2]
-- [ann, 2024-03-15T09:01:20, 2024-03-15T09:02:15, 2]
-- [ann, 2024-03-15T09:05:24, 2024-03-15T09:06:35, 3]
-- [ann, 2024-03-15T09:06:50, 2024-03-15T09:07:20, 1]
-- [bob, 2024-03-15T09:00:32, 2024-03-15T09:01:02, 1]
-- [bob, 2024-03-15T09:01:02.001, 2024-03-15T09:01:55, 2]
-- [bob, 2024-03-15T09:05:29.999, 2024-03-15T09:05:59.999, 1]
-- [bob, 2024-03-15T09:06:40, 2024-03-15T09:07:10, 1]
-- [bob, 2024-03-15T09:08:30, 2024-03-15T09:09, 1]
-- [cat, 2024-03-15T09:01:05, 2024-03-15T09:02, 2]
-- [cat, 2024-03-15T09:06:45, 2024-03-15T09:07:30, 2]
-- [dan, 2024-03-15T09:02, 2024-03-15T09:02:30, 1]
-- [null, 2024-03-15T09:00:35, 2024-03-15T09:01:05, 1]
-- [null, 2024-03-15T09:02:15, 2024-03-15T09:02:45, 1]
