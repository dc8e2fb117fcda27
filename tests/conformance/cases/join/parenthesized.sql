-- Brackets make the right side of a join a join itself.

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
SELECT c.name, o.order_id, p.paid
FROM customers c LEFT JOIN (orders o JOIN payments p ON o.order_id = p.order_id) ON c.customer_id = o.customer_id;

-- expect updating
-- [Ada, 1, 39.98]
-- [Ada, 15, 500.00]
-- [Ada, 22, 4.50]
-- [Ada, 3, 100.00]
-- [Ada, 3, 80.00]
-- [Ada, 9, 10.00]
-- [Bruno, 2, 250.00]
-- [Bruno, 20, 50.00]
-- [Chen, 18, 99.95]
-- [Chen, 24, 135.00]
-- [Chen, 24, 135.00]
-- [Chen, 4, 19.99]
-- [Dara, 12, 45.00]
-- [Dara, 30, 200.00]
-- [Dara, 6, 250.00]
-- [Eli, 26, 150.50]
-- [Eli, 8, 13.50]
-- [Farid, null, null]
-- [Gita, 13, null]
-- [Gita, 28, 59.97]
-- [Guest, null, null]
-- [Hugo, null, null]
-- [Ines, null, null]
-- [Jon, null, null]
-- [Kaya, null, null]
-- [Lior, null, null]
-- [Mona, null, null]
-- [Nils, null, null]
