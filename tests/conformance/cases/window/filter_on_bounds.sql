-- A filter may use the bounds before the aggregate.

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
SELECT window_end, COUNT(*) AS n FROM TABLE(HOP(TABLE orders, DESCRIPTOR(order_time), INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)) w
WHERE w.order_time >= window_start + INTERVAL '90' SECOND GROUP BY w.window_start, w.window_end;

-- expect append
-- [2024-03-15T10:01, 4]
-- [2024-03-15T10:02, 4]
-- [2024-03-15T10:03, 3]
-- [2024-03-15T10:06, 3]
-- [2024-03-15T10:07, 2]
