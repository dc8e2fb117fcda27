-- A LATERAL subquery ranks the partners of each row.
-- beyond Flink: fails to plan it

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
SELECT c.name, o.order_id
FROM customers c, LATERAL (
  SELECT order_id FROM orders WHERE customer_id = c.customer_id ORDER BY amount DESC, order_id LIMIT 2
) o;

-- expect updating
-- [Ada, 15]
-- [Ada, 3]
-- [Bruno, 2]
-- [Bruno, 7]
-- [Chen, 18]
-- [Chen, 24]
-- [Dara, 30]
-- [Dara, 6]
-- [Eli, 26]
-- [Eli, 8]
-- [Farid, 11]
-- [Farid, 25]
-- [Gita, 13]
-- [Gita, 28]
-- [Hugo, 23]
