-- GROUP BY and HAVING may use the names of the select list.
-- beyond Flink: refuses them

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
SELECT UPPER(region) AS area, COUNT(*) AS n FROM orders GROUP BY area HAVING n > 2;

-- expect updating
-- [EAST, 8]
-- [NORTH, 11]
-- [SOUTH, 9]
