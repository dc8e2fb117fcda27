-- ARRAY_AGG and LISTAGG sort their values.
-- beyond Flink: ignores ARRAY_AGG's order, and refuses LISTAGG's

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
SELECT region, ARRAY_AGG(order_id ORDER BY amount DESC, order_id) AS ids,
  LISTAGG(DISTINCT product, '/') WITHIN GROUP (ORDER BY product) AS products
FROM orders GROUP BY region;

-- expect updating
-- [east, [15, 23, 26, 31, 4, 32, 8, 16], desk/lamp/mug/shelf]
-- [north, [6, 3, 19, 13, 28, 12, 29, 1, 21, 9, 22], chair/desk/lamp/mug/rug]
-- [null, [18, 7], chair/lamp]
-- [south, [2, 30, 24, 17, 20, 5, 27, 14, 10], chair/desk/lamp/mug/rug/shelf]
-- [west, [11, 25], rug]
