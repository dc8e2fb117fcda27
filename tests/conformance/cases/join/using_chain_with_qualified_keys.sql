-- A chain of USING joins keeps each side's own key under its qualifier.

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

CREATE TABLE accounts (
  account_id INT,
  customer_id INT,
  plan_name STRING,
  balance DECIMAL(10, 2),
  opened_at TIMESTAMP(3),
  PRIMARY KEY (account_id) NOT ENFORCED
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_accounts_debezium.json',
  'format' = 'debezium-json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT customer_id, o.customer_id AS ordered_by, c.customer_id AS known, a.plan_name
FROM orders o LEFT JOIN customers c USING (customer_id) LEFT JOIN accounts a USING (customer_id);

-- expect updating
-- [101, 101, 101, null]
-- [101, 101, 101, null]
-- [101, 101, 101, null]
-- [101, 101, 101, null]
-- [101, 101, 101, null]
-- [101, 101, 101, null]
-- [102, 102, 102, basic]
-- [102, 102, 102, basic]
-- [102, 102, 102, basic]
-- [102, 102, 102, basic]
-- [102, 102, 102, basic]
-- [102, 102, 102, pro]
-- [102, 102, 102, pro]
-- [102, 102, 102, pro]
-- [102, 102, 102, pro]
-- [102, 102, 102, pro]
-- [103, 103, 103, basic]
-- [103, 103, 103, basic]
-- [103, 103, 103, basic]
-- [103, 103, 103, basic]
-- [103, 103, 103, basic]
-- [103, 103, 103, pro]
-- [103, 103, 103, pro]
-- [103, 103, 103, pro]
-- [103, 103, 103, pro]
-- [103, 103, 103, pro]
-- [104, 104, 104, basic]
-- [104, 104, 104, basic]
-- [104, 104, 104, basic]
-- [104, 104, 104, basic]
-- [105, 105, 105, null]
-- [105, 105, 105, null]
-- [105, 105, 105, null]
-- [106, 106, 106, null]
-- [106, 106, 106, null]
-- [107, 107, 107, pro]
-- [107, 107, 107, pro]
-- [108, 108, 108, pro]
-- [109, 109, null, null]
-- [199, 199, null, basic]
-- [null, null, null, null]
-- [null, null, null, null]
