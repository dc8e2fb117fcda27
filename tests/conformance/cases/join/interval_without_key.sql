-- An interval join needs no key.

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
SELECT o.order_id, p.payment_id FROM orders o JOIN payments p ON p.pay_time BETWEEN o.order_time AND o.order_time + INTERVAL '2' SECOND;

-- expect append
-- [1, 501]
-- [10, 506]
-- [12, 507]
-- [12, 509]
-- [13, 507]
-- [13, 509]
-- [16, 511]
-- [28, 520]
-- [8, 506]
-- [9, 506]
