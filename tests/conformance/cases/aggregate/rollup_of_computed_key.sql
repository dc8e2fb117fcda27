-- The total row of a ROLLUP has NULL for a key that is otherwise never NULL.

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
SELECT COALESCE(CASE WHEN amount > 50 THEN 'big' ELSE 'low' END, 'all') AS band, COUNT(*) AS n
FROM orders GROUP BY ROLLUP (CASE WHEN amount > 50 THEN 'big' ELSE 'low' END);

-- expect updating
-- [all, 32]
-- [big, 13]
-- [low, 19]
