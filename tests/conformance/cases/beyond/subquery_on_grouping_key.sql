-- A grouped select list may hold a subquery on its key.
-- beyond Flink: gives NULL for the subquery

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
SELECT o.customer_id, COUNT(*) AS n,
  (SELECT MAX(name) FROM customers c WHERE c.customer_id = o.customer_id) AS name
FROM orders o GROUP BY o.customer_id;

-- expect updating
-- [101, 6, Ada]
-- [102, 5, Bruno]
-- [103, 5, Chen]
-- [104, 4, Dara]
-- [105, 3, Eli]
-- [106, 2, Farid]
-- [107, 2, Gita]
-- [108, 1, Hugo]
-- [109, 1, null]
-- [199, 1, null]
-- [null, 2, null]
