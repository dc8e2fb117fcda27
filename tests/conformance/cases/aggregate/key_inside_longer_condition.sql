-- A condition that is a key may be part of a longer one.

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
SELECT quantity > 1 AND amount > 50 AND COUNT(*) > 2 AS common FROM orders GROUP BY quantity > 1 AND amount > 50;

-- expect updating
-- [false]
-- [null]
-- [true]
