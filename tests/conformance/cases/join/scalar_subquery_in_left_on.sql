-- The condition of a left join may compare with a scalar subquery.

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
SELECT c.name, o.order_id FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id AND o.amount > (SELECT AVG(paid) FROM payments);

-- expect updating
-- [Ada, 15]
-- [Ada, 3]
-- [Bruno, 2]
-- [Chen, 24]
-- [Dara, 30]
-- [Dara, 6]
-- [Eli, 26]
-- [Farid, null]
-- [Gita, null]
-- [Guest, null]
-- [Hugo, 23]
-- [Ines, null]
-- [Jon, null]
-- [Kaya, null]
-- [Lior, null]
-- [Mona, null]
-- [Nils, null]
