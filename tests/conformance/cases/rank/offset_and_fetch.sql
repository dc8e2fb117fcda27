-- OFFSET and FETCH take a slice of the order, whose keys need not be selected.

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
SELECT order_id FROM orders ORDER BY amount * quantity DESC, 1 OFFSET 2 ROWS FETCH NEXT 3 ROWS ONLY;

-- expect updating
-- [12]
-- [18]
-- [30]
