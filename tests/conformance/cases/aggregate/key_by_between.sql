-- A BETWEEN that is a key may be part of a longer condition.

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
SELECT CASE WHEN quantity BETWEEN 1 AND 2 AND COUNT(*) > 2 THEN 'y' ELSE 'n' END AS common FROM orders GROUP BY quantity BETWEEN 1 AND 2;

-- expect updating
-- [n]
-- [n]
-- [y]
