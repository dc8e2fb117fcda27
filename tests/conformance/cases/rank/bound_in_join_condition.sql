-- The bound of a ranking may be part of a join's condition.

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
SELECT c.name, o.order_id FROM customers c LEFT JOIN (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_time) AS seq FROM orders
) o ON o.customer_id = c.customer_id AND o.seq = 1;

-- expect updating
-- [Ada, 1]
-- [Bruno, 2]
-- [Chen, 4]
-- [Dara, 6]
-- [Eli, 8]
-- [Farid, 11]
-- [Gita, 13]
-- [Guest, null]
-- [Hugo, 23]
-- [Ines, null]
-- [Jon, null]
-- [Kaya, null]
-- [Lior, null]
-- [Mona, null]
-- [Nils, null]
