-- LAG compares a window with the one before it.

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
SELECT window_end, SUM(amount) - LAG(SUM(amount)) OVER (ORDER BY window_time) AS growth
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(order_time), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end, window_time;

-- expect append
-- [2024-03-15T10:01, null]
-- [2024-03-15T10:02, -128.20]
-- [2024-03-15T10:03, -385.33]
-- [2024-03-15T10:06, 257.57]
-- [2024-03-15T10:07, -224.54]
