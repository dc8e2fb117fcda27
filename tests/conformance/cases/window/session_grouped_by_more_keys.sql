-- Sessions of one key can be grouped by another too.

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
SELECT visitor, page, window_start, window_end, COUNT(*) AS n
FROM TABLE(SESSION(TABLE clicks PARTITION BY visitor, DESCRIPTOR(click_time), INTERVAL '30' SECOND))
GROUP BY visitor, page, window_start, window_end;

-- expect updating
-- [ann, cart, 2024-03-15T09:01:20, 2024-03-15T09:02:15, 1]
-- [ann, cart, 2024-03-15T09:06:50, 2024-03-15T09:07:20, 1]
-- [ann, checkout, 2024-03-15T09:01:20, 2024-03-15T09:02:15, 1]
-- [ann, home, 2024-03-15T09:00, 2024-03-15T09:00:55, 1]
-- [ann, home, 2024-03-15T09:05, 2024-03-15T09:06:35, 1]
-- [ann, item, 2024-03-15T09:00, 2024-03-15T09:00:55, 1]
-- [ann, item, 2024-03-15T09:05, 2024-03-15T09:06:35, 2]
-- [ann, search, 2024-03-15T09:00, 2024-03-15T09:00:55, 1]
-- [ann, search, 2024-03-15T09:05, 2024-03-15T09:06:35, 1]
-- [bob, cart, 2024-03-15T09:01:02.001, 2024-03-15T09:01:55, 1]
-- [bob, cart, 2024-03-15T09:08:30, 2024-03-15T09:09, 1]
-- [bob, checkout, 2024-03-15T09:01:02.001, 2024-03-15T09:01:55, 1]
-- [bob, home, 2024-03-15T09:00:02, 2024-03-15T09:01:02, 1]
-- [bob, home, 2024-03-15T09:05, 2024-03-15T09:05:59.999, 1]
-- [bob, item, 2024-03-15T09:00:02, 2024-03-15T09:01:02, 1]
-- [bob, item, 2024-03-15T09:06:40, 2024-03-15T09:07:10, 1]
-- [bob, search, 2024-03-15T09:05, 2024-03-15T09:05:59.999, 1]
-- [cat, cart, 2024-03-15T09:06:45, 2024-03-15T09:07:30, 1]
-- [cat, checkout, 2024-03-15T09:06:45, 2024-03-15T09:07:30, 1]
-- [cat, home, 2024-03-15T09:00:40, 2024-03-15T09:02, 1]
-- [cat, home, 2024-03-15T09:02:10, 2024-03-15T09:02:40, 1]
-- [cat, item, 2024-03-15T09:00:40, 2024-03-15T09:02, 1]
-- [cat, search, 2024-03-15T09:00:40, 2024-03-15T09:02, 1]
-- [dan, home, 2024-03-15T09:01:30, 2024-03-15T09:02:30, 1]
-- [dan, item, 2024-03-15T09:01:30, 2024-03-15T09:02:30, 1]
-- [eve, home, 2024-03-15T09:06, 2024-03-15T09:06:30, 1]
-- [null, home, 2024-03-15T09:00:11, 2024-03-15T09:01:05, 1]
-- [null, item, 2024-03-15T09:02:15, 2024-03-15T09:02:45, 1]
-- [null, search, 2024-03-15T09:00:11, 2024-03-15T09:01:05, 1]
