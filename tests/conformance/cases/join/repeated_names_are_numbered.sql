-- A column name that comes twice gets a number.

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

CREATE VIEW both_sides AS SELECT * FROM (SELECT * FROM orders o JOIN customers c ON o.customer_id = c.customer_id);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT order_id, customer_id0 FROM both_sides;

-- expect append
-- [1, 101]
-- [10, 103]
-- [11, 106]
-- [12, 104]
-- [13, 107]
-- [14, 102]
-- [15, 101]
-- [16, 105]
-- [18, 103]
-- [2, 102]
-- [20, 102]
-- [21, 104]
-- [22, 101]
-- [23, 108]
-- [24, 103]
-- [25, 106]
-- [26, 105]
-- [27, 102]
-- [28, 107]
-- [29, 101]
-- [3, 101]
-- [30, 104]
-- [32, 103]
-- [4, 103]
-- [6, 104]
-- [7, 102]
-- [8, 105]
-- [9, 101]
