-- A join condition may be a choice of equalities.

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
SELECT c.name, o.order_id FROM customers c JOIN orders o ON o.customer_id = c.customer_id OR o.customer_id = c.referrer_id;

-- expect append
-- [Ada, 15]
-- [Ada, 1]
-- [Ada, 22]
-- [Ada, 29]
-- [Ada, 3]
-- [Ada, 9]
-- [Bruno, 14]
-- [Bruno, 15]
-- [Bruno, 1]
-- [Bruno, 20]
-- [Bruno, 22]
-- [Bruno, 27]
-- [Bruno, 29]
-- [Bruno, 2]
-- [Bruno, 3]
-- [Bruno, 7]
-- [Bruno, 9]
-- [Chen, 10]
-- [Chen, 15]
-- [Chen, 18]
-- [Chen, 1]
-- [Chen, 22]
-- [Chen, 24]
-- [Chen, 29]
-- [Chen, 32]
-- [Chen, 3]
-- [Chen, 4]
-- [Chen, 9]
-- [Dara, 12]
-- [Dara, 14]
-- [Dara, 20]
-- [Dara, 21]
-- [Dara, 27]
-- [Dara, 2]
-- [Dara, 30]
-- [Dara, 6]
-- [Dara, 7]
-- [Eli, 10]
-- [Eli, 16]
-- [Eli, 18]
-- [Eli, 24]
-- [Eli, 26]
-- [Eli, 32]
-- [Eli, 4]
-- [Eli, 8]
-- [Farid, 11]
-- [Farid, 25]
-- [Gita, 11]
-- [Gita, 13]
-- [Gita, 25]
-- [Gita, 28]
-- [Hugo, 23]
-- [Ines, 12]
-- [Ines, 21]
-- [Ines, 30]
-- [Ines, 6]
-- [Jon, 12]
-- [Jon, 21]
-- [Jon, 30]
-- [Jon, 6]
-- [Mona, 15]
-- [Mona, 1]
-- [Mona, 22]
-- [Mona, 29]
-- [Mona, 3]
-- [Mona, 9]
