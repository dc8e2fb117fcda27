-- With USING, * lists the key once, ahead of the other columns.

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
SELECT * FROM (SELECT name, customer_id FROM customers) c
RIGHT JOIN (SELECT order_id, customer_id FROM orders) o USING (customer_id);

-- expect updating
-- [101, Ada, 15]
-- [101, Ada, 1]
-- [101, Ada, 22]
-- [101, Ada, 29]
-- [101, Ada, 3]
-- [101, Ada, 9]
-- [102, Bruno, 14]
-- [102, Bruno, 20]
-- [102, Bruno, 27]
-- [102, Bruno, 2]
-- [102, Bruno, 7]
-- [103, Chen, 10]
-- [103, Chen, 18]
-- [103, Chen, 24]
-- [103, Chen, 32]
-- [103, Chen, 4]
-- [104, Dara, 12]
-- [104, Dara, 21]
-- [104, Dara, 30]
-- [104, Dara, 6]
-- [105, Eli, 16]
-- [105, Eli, 26]
-- [105, Eli, 8]
-- [106, Farid, 11]
-- [106, Farid, 25]
-- [107, Gita, 13]
-- [107, Gita, 28]
-- [108, Hugo, 23]
-- [109, null, 31]
-- [199, null, 17]
-- [null, null, 19]
-- [null, null, 5]
