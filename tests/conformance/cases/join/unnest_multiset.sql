-- UNNEST repeats each element of a multiset.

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
SELECT region, product FROM (SELECT region, COLLECT(product) AS products FROM orders GROUP BY region), UNNEST(products) AS t (product);

-- expect updating
-- [east, desk]
-- [east, desk]
-- [east, lamp]
-- [east, lamp]
-- [east, mug]
-- [east, mug]
-- [east, mug]
-- [east, shelf]
-- [north, chair]
-- [north, chair]
-- [north, chair]
-- [north, desk]
-- [north, lamp]
-- [north, lamp]
-- [north, lamp]
-- [north, lamp]
-- [north, mug]
-- [north, mug]
-- [north, rug]
-- [null, chair]
-- [null, lamp]
-- [south, chair]
-- [south, chair]
-- [south, desk]
-- [south, lamp]
-- [south, mug]
-- [south, mug]
-- [south, rug]
-- [south, shelf]
-- [west, rug]
