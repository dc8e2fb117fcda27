-- SESSION without aggregation gives each row its session.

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
SELECT visitor, page, window_start, window_end
FROM SESSION(TABLE clicks PARTITION BY visitor, DESCRIPTOR(click_time), INTERVAL '30' SECOND);

-- expect append
-- [ann, cart, 2024-03-15T09:01:20, 2024-03-15T09:02:15]
-- [ann, cart, 2024-03-15T09:06:50, 2024-03-15T09:07:20]
-- [ann, checkout, 2024-03-15T09:01:20, 2024-03-15T09:02:15]
-- [ann, home, 2024-03-15T09:00, 2024-03-15T09:00:55]
-- [ann, home, 2024-03-15T09:05, 2024-03-15T09:06:35]
-- [ann, item, 2024-03-15T09:00, 2024-03-15T09:00:55]
-- [ann, item, 2024-03-15T09:05, 2024-03-15T09:06:35]
-- [ann, item, 2024-03-15T09:05, 2024-03-15T09:06:35]
-- [ann, search, 2024-03-15T09:00, 2024-03-15T09:00:55]
-- [ann, search, 2024-03-15T09:05, 2024-03-15T09:06:35]
-- [bob, cart, 2024-03-15T09:01:02.001, 2024-03-15T09:01:55]
-- [bob, cart, 2024-03-15T09:08:30, 2024-03-15T09:09]
-- [bob, checkout, 2024-03-15T09:01:02.001, 2024-03-15T09:01:55]
-- [bob, home, 2024-03-15T09:00:02, 2024-03-15T09:01:02]
-- [bob, home, 2024-03-15T09:05, 2024-03-15T09:05:59.999]
-- [bob, item, 2024-03-15T09:00:02, 2024-03-15T09:01:02]
-- [bob, item, 2024-03-15T09:06:40, 2024-03-15T09:07:10]
-- [bob, search, 2024-03-15T09:05, 2024-03-15T09:05:59.999]
-- [cat, cart, 2024-03-15T09:06:45, 2024-03-15T09:07:30]
-- [cat, checkout, 2024-03-15T09:06:45, 2024-03-15T09:07:30]
-- [cat, home, 2024-03-15T09:00:40, 2024-03-15T09:02]
-- [cat, home, 2024-03-15T09:02:10, 2024-03-15T09:02:40]
-- [cat, item, 2024-03-15T09:00:40, 2024-03-15T09:02]
-- [cat, search, 2024-03-15T09:00:40, 2024-03-15T09:02]
-- [dan, home, 2024-03-15T09:01:30, 2024-03-15T09:02:30]
-- [dan, item, 2024-03-15T09:01:30, 2024-03-15T09:02:30]
-- [eve, home, 2024-03-15T09:06, 2024-03-15T09:06:30]
-- [null, home, 2024-03-15T09:00:11, 2024-03-15T09:01:05]
-- [null, item, 2024-03-15T09:02:15, 2024-03-15T09:02:45]
-- [null, search, 2024-03-15T09:00:11, 2024-03-15T09:01:05]
