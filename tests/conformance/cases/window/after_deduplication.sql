-- A window can follow deduplication by event time.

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
SELECT window_start, COUNT(*) AS n FROM TABLE(TUMBLE((
  SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer_id, product ORDER BY order_time) AS seq FROM orders) WHERE seq = 1
), DESCRIPTOR(order_time), INTERVAL '2' MINUTE)) GROUP BY window_start, window_end;

-- expect append
-- [2024-03-15T10:00, 15]
-- [2024-03-15T10:02, 2]
-- [2024-03-15T10:04, 6]
-- [2024-03-15T10:06, 3]
