-- INTERSECT binds more tightly than UNION and EXCEPT.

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
SELECT customer_id FROM customers EXCEPT SELECT referrer_id FROM customers INTERSECT SELECT customer_id FROM orders UNION ALL SELECT 1;

-- expect updating
-- [105]
-- [107]
-- [108]
-- [110]
-- [111]
-- [112]
-- [113]
-- [114]
-- [115]
-- [1]
