-- Join hints are accepted.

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
SELECT /*+ BROADCAST(c), STATE_TTL('o' = '1d', 'c' = '2h') */ o.order_id, c.name FROM orders o JOIN customers c ON o.customer_id = c.customer_id;

-- expect append
-- [1, Ada]
-- [10, Chen]
-- [11, Farid]
-- [12, Dara]
-- [13, Gita]
-- [14, Bruno]
-- [15, Ada]
-- [16, Eli]
-- [18, Chen]
-- [2, Bruno]
-- [20, Bruno]
-- [21, Dara]
-- [22, Ada]
-- [23, Hugo]
-- [24, Chen]
-- [25, Farid]
-- [26, Eli]
-- [27, Bruno]
-- [28, Gita]
-- [29, Ada]
-- [3, Ada]
-- [30, Dara]
-- [32, Chen]
-- [4, Chen]
-- [6, Dara]
-- [7, Bruno]
-- [8, Eli]
-- [9, Ada]
