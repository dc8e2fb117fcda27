-- A constant key is NULL in the total row.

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
SELECT kind, COUNT(*) AS n FROM (SELECT 'sale' AS kind FROM orders) GROUP BY ROLLUP (kind);

-- expect updating
-- [null, 32]
-- [sale, 32]
