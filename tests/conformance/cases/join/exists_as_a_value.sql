-- EXISTS may be a value inside CASE.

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
SELECT name, CASE WHEN EXISTS (SELECT 1 FROM orders o WHERE o.customer_id = c.customer_id AND amount > 100) THEN 'big' ELSE 'small' END AS kind
FROM customers c;

-- expect updating
-- [Ada, big]
-- [Bruno, big]
-- [Chen, big]
-- [Dara, big]
-- [Eli, big]
-- [Farid, small]
-- [Gita, small]
-- [Guest, small]
-- [Hugo, big]
-- [Ines, small]
-- [Jon, small]
-- [Kaya, small]
-- [Lior, small]
-- [Mona, small]
-- [Nils, small]
