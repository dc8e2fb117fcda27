-- A grouping set that is listed twice gives its rows twice.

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
SELECT region, COUNT(*) AS n FROM orders GROUP BY GROUPING SETS ((region), (region), ());

-- expect updating
-- [east, 8]
-- [east, 8]
-- [north, 11]
-- [north, 11]
-- [null, 2]
-- [null, 2]
-- [null, 32]
-- [south, 9]
-- [south, 9]
-- [west, 2]
-- [west, 2]
