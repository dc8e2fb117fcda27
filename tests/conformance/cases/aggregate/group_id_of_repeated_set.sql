-- GROUP_ID tells the copies of a repeated grouping set apart.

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
SELECT region, COUNT(*) AS n, GROUP_ID() AS copy FROM orders GROUP BY GROUPING SETS ((region), (region));

-- expect updating
-- [east, 8, 0]
-- [east, 8, 1]
-- [north, 11, 0]
-- [north, 11, 1]
-- [null, 2, 0]
-- [null, 2, 1]
-- [south, 9, 0]
-- [south, 9, 1]
-- [west, 2, 0]
-- [west, 2, 1]
