-- A multiset is spelt in the order of a hash table.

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
SELECT region, CAST(COLLECT(product) AS STRING) AS products, CAST(COLLECT(customer_id) AS STRING) AS buyers
FROM orders GROUP BY region;

-- expect updating
-- [east, {lamp=2, mug=3, desk=2, shelf=1}, {101=1, 103=2, 105=3, 108=1, 109=1}]
-- [north, {rug=1, chair=3, lamp=4, mug=2, desk=1}, {101=5, 104=3, 107=2}]
-- [null, {chair=1, lamp=1}, {102=1, 103=1}]
-- [south, {rug=1, chair=2, lamp=1, mug=2, desk=1, shelf=1}, {102=4, 103=2, 199=1, 104=1}]
-- [west, {rug=1}, {106=2}]
