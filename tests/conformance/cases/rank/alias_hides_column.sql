-- In ORDER BY an alias hides the column of its name.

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
SELECT order_id, -amount AS amount FROM orders WHERE amount IS NOT NULL ORDER BY amount + 1, order_id LIMIT 3;

-- expect updating
-- [15, -500.00]
-- [2, -250.00]
-- [6, -250.00]
