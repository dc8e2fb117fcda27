-- A Top-N may keep one place other than the first.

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
SELECT region, order_id, place FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY region ORDER BY amount DESC, order_id) AS place FROM orders) WHERE 2 = place;

-- expect updating
-- [east, 23, 2]
-- [north, 3, 2]
-- [null, 7, 2]
-- [south, 30, 2]
-- [west, 25, 2]
