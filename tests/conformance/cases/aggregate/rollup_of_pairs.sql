-- ROLLUP may treat several columns as one, and HAVING may use GROUPING.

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
SELECT region, product, quantity, COUNT(*) AS n FROM orders WHERE amount > 100 GROUP BY ROLLUP ((region, product), quantity) HAVING GROUPING(quantity) = 1;

-- expect updating
-- [east, desk, null, 2]
-- [east, shelf, null, 1]
-- [north, chair, null, 1]
-- [north, desk, null, 1]
-- [north, rug, null, 1]
-- [null, null, null, 9]
-- [south, chair, null, 1]
-- [south, desk, null, 1]
-- [south, rug, null, 1]
