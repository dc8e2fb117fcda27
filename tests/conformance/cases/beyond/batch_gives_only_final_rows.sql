-- In batch mode nothing sees a passing result, here one that would divide by zero.
-- beyond Flink: cannot change its mode within a script; the rows are from SQLite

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

SET 'execution.runtime-mode' = 'batch';

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT c.name, 60 / (COUNT(*) - 1) AS share
FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id
WHERE c.customer_id < 105 GROUP BY c.name;

-- expect append
-- [Ada, 12]
-- [Bruno, 15]
-- [Chen, 15]
-- [Dara, 20]
