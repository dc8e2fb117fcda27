-- Rows with equal keys share a RANGE frame on a plain column.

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
SELECT order_id, COUNT(*) OVER (ORDER BY quantity RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS so_far FROM orders WHERE quantity IS NOT NULL;

-- expect updating
-- [1, 20]
-- [10, 20]
-- [12, 29]
-- [13, 20]
-- [14, 2]
-- [15, 20]
-- [16, 24]
-- [17, 13]
-- [18, 26]
-- [19, 13]
-- [2, 13]
-- [20, 13]
-- [21, 20]
-- [22, 13]
-- [23, 13]
-- [24, 24]
-- [26, 20]
-- [27, 1]
-- [28, 24]
-- [29, 13]
-- [3, 25]
-- [30, 20]
-- [31, 28]
-- [32, 13]
-- [4, 13]
-- [5, 27]
-- [6, 13]
-- [8, 24]
-- [9, 13]
