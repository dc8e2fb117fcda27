-- A print table with the query's key.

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

CREATE TABLE printed (customer_id INT, n BIGINT, PRIMARY KEY (customer_id) NOT ENFORCED) WITH ('connector' = 'print');

INSERT INTO printed SELECT customer_id, COUNT(*) FROM orders WHERE customer_id IS NOT NULL GROUP BY customer_id;

-- expect updating
-- [101, 6]
-- [102, 5]
-- [103, 5]
-- [104, 4]
-- [105, 3]
-- [106, 2]
-- [107, 2]
-- [108, 1]
-- [109, 1]
-- [199, 1]
