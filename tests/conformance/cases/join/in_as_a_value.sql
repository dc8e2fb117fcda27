-- IN as a value is NULL where it can be neither shown nor ruled out.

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
SELECT name, customer_id IN (SELECT customer_id FROM orders) AS ordered,
  referrer_id NOT IN (SELECT customer_id FROM customers WHERE tier = 'gold') AS plainly_referred
FROM customers;

-- expect updating
-- [Ada, true, null]
-- [Bruno, true, false]
-- [Chen, true, false]
-- [Dara, true, true]
-- [Eli, true, false]
-- [Farid, true, null]
-- [Gita, true, true]
-- [Guest, null, null]
-- [Hugo, true, true]
-- [Ines, null, true]
-- [Jon, null, true]
-- [Kaya, null, true]
-- [Lior, null, false]
-- [Mona, null, false]
-- [Nils, null, null]
