-- A LATERAL aggregate has a row for every outer row.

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

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT c.name, o.total FROM customers c
LEFT JOIN LATERAL (SELECT SUM(amount) AS total FROM orders WHERE customer_id = c.customer_id) o ON TRUE;

-- expect updating
-- [Ada, 789.47]
-- [Bruno, 311.01]
-- [Chen, 274.93]
-- [Dara, 574.98]
-- [Eli, 177.50]
-- [Farid, null]
-- [Gita, 149.97]
-- [Guest, null]
-- [Hugo, 250.00]
-- [Ines, null]
-- [Jon, null]
-- [Kaya, null]
-- [Lior, null]
-- [Mona, null]
-- [Nils, null]
