-- GROUP BY DISTINCT drops repeated grouping sets.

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
SELECT region, product, COUNT(*) AS order_count FROM orders
GROUP BY DISTINCT ROLLUP(region, product), ROLLUP(region);

-- expect updating
-- [east, desk, 2]
-- [east, lamp, 2]
-- [east, mug, 3]
-- [east, null, 8]
-- [east, shelf, 1]
-- [north, chair, 3]
-- [north, desk, 1]
-- [north, lamp, 4]
-- [north, mug, 2]
-- [north, null, 11]
-- [north, rug, 1]
-- [null, chair, 1]
-- [null, lamp, 1]
-- [null, null, 2]
-- [null, null, 32]
-- [south, chair, 2]
-- [south, desk, 1]
-- [south, lamp, 1]
-- [south, mug, 2]
-- [south, null, 1]
-- [south, null, 9]
-- [south, rug, 1]
-- [south, shelf, 1]
-- [west, null, 1]
-- [west, null, 2]
-- [west, rug, 1]
