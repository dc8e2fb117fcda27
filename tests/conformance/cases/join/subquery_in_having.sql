-- HAVING may compare with a subquery.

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
SELECT region, SUM(amount) AS total FROM orders GROUP BY region HAVING SUM(amount) > (SELECT SUM(amount) / 4 FROM orders);

-- expect updating
-- [east, 998.98]
-- [north, 894.42]
-- [south, 743.26]
