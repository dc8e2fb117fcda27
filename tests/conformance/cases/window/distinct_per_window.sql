-- SELECT DISTINCT over the bounds is a window aggregate.

CREATE TABLE orders (
  order_id INT,
  customer_id INT,
  region STRING,
  product STRING,
  quantity INT,
  amount DECIMAL(10, 2),
  order_time TIMESTAMP(3),
  WATERMARK FOR order_time AS order_time - INTERVAL '30' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_orders.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT DISTINCT window_start, window_end, region FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(order_time), INTERVAL '2' MINUTE));

-- expect append
-- [2024-03-15T10:00, 2024-03-15T10:02, east]
-- [2024-03-15T10:00, 2024-03-15T10:02, north]
-- [2024-03-15T10:00, 2024-03-15T10:02, null]
-- [2024-03-15T10:00, 2024-03-15T10:02, south]
-- [2024-03-15T10:00, 2024-03-15T10:02, west]
-- [2024-03-15T10:02, 2024-03-15T10:04, east]
-- [2024-03-15T10:02, 2024-03-15T10:04, north]
-- [2024-03-15T10:02, 2024-03-15T10:04, null]
-- [2024-03-15T10:02, 2024-03-15T10:04, south]
-- [2024-03-15T10:04, 2024-03-15T10:06, east]
-- [2024-03-15T10:04, 2024-03-15T10:06, north]
-- [2024-03-15T10:04, 2024-03-15T10:06, south]
-- [2024-03-15T10:04, 2024-03-15T10:06, west]
-- [2024-03-15T10:06, 2024-03-15T10:08, east]
-- [2024-03-15T10:06, 2024-03-15T10:08, north]
-- [2024-03-15T10:06, 2024-03-15T10:08, south]
