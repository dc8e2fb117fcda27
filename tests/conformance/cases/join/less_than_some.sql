-- SOME holds if any comparison does.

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

CREATE TABLE payments (
  payment_id INT,
  order_id INT,
  pay_type STRING,
  paid DECIMAL(10, 2),
  pay_time TIMESTAMP(3),
  WATERMARK FOR pay_time AS pay_time - INTERVAL '30' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_payments.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT order_id FROM orders WHERE amount < SOME (SELECT paid FROM payments WHERE pay_type = 'wallet');

-- expect updating
-- [12]
-- [14]
-- [16]
-- [1]
-- [20]
-- [21]
-- [22]
-- [27]
-- [29]
-- [31]
-- [32]
-- [4]
-- [5]
-- [7]
-- [8]
-- [9]
