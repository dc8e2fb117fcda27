-- SESSION may be partitioned by several columns.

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
SELECT visitor, page, window_start, COUNT(*) AS n
FROM TABLE(SESSION(TABLE clicks PARTITION BY (visitor, page), DESCRIPTOR(click_time), INTERVAL '1' MINUTES))
GROUP BY page, visitor, window_start, window_end;

-- expect append
-- [ann, cart, 2024-03-15T09:01:20, 1]
-- [ann, cart, 2024-03-15T09:06:50, 1]
-- [ann, checkout, 2024-03-15T09:01:45, 1]
-- [ann, home, 2024-03-15T09:00, 1]
-- [ann, home, 2024-03-15T09:05, 1]
-- [ann, item, 2024-03-15T09:00:25, 1]
-- [ann, item, 2024-03-15T09:05:50, 2]
-- [ann, search, 2024-03-15T09:00:10, 1]
-- [ann, search, 2024-03-15T09:05:24, 1]
-- [bob, cart, 2024-03-15T09:01:02.001, 1]
-- [bob, cart, 2024-03-15T09:08:30, 1]
-- [bob, checkout, 2024-03-15T09:01:25, 1]
-- [bob, home, 2024-03-15T09:00:02, 1]
-- [bob, home, 2024-03-15T09:05, 1]
-- [bob, item, 2024-03-15T09:00:32, 1]
-- [bob, item, 2024-03-15T09:06:40, 1]
-- [bob, search, 2024-03-15T09:05:29.999, 1]
-- [cat, cart, 2024-03-15T09:06:45, 1]
-- [cat, checkout, 2024-03-15T09:07, 1]
-- [cat, home, 2024-03-15T09:00:40, 1]
-- [cat, home, 2024-03-15T09:02:10, 1]
-- [cat, item, 2024-03-15T09:01:30, 1]
-- [cat, search, 2024-03-15T09:01:05, 1]
-- [dan, home, 2024-03-15T09:01:30, 1]
-- [dan, item, 2024-03-15T09:02, 1]
-- [eve, home, 2024-03-15T09:06, 1]
-- [null, home, 2024-03-15T09:00:11, 1]
-- [null, item, 2024-03-15T09:02:15, 1]
-- [null, search, 2024-03-15T09:00:35, 1]
