-- OFFSET skips the right rows while the input updates.
-- beyond Flink: can leave rows that have moved out of the range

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

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id ORDER BY n, customer_id LIMIT 3 OFFSET 2;

-- expect updating
-- [106, 2]
-- [199, 1]
-- [null, 2]
