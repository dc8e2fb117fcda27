-- ON CONFLICT DO DEDUPLICATE allows a key that is not the query's.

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

CREATE TABLE printed (n BIGINT, customer_id INT, PRIMARY KEY (customer_id) NOT ENFORCED) WITH ('connector' = 'print');

INSERT INTO printed SELECT COUNT(*), MAX(order_id) FROM orders GROUP BY region ON CONFLICT DO DEDUPLICATE;

-- expect updating
-- [11, 29]
-- [2, 18]
-- [2, 25]
-- [8, 32]
-- [9, 30]
