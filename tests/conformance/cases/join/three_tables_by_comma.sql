-- Conditions in WHERE join a list of tables.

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

CREATE TABLE customers (
  customer_id INT,
  name STRING,
  country STRING,
  tier STRING,
  referrer_id INT,
  credit_limit DECIMAL(10, 2)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_customers.csv',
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
SELECT c.name, p.paid FROM customers c, payments p, orders o
WHERE o.order_id = p.order_id AND c.customer_id = o.customer_id AND p.paid / o.quantity > 10;

-- expect append
-- [Ada, 100.00]
-- [Ada, 39.98]
-- [Ada, 500.00]
-- [Ada, 80.00]
-- [Bruno, 250.00]
-- [Bruno, 50.00]
-- [Chen, 135.00]
-- [Chen, 135.00]
-- [Chen, 19.99]
-- [Chen, 99.95]
-- [Dara, 200.00]
-- [Dara, 250.00]
-- [Eli, 150.50]
-- [Gita, 59.97]
