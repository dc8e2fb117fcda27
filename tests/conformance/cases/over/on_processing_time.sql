-- OVER on processing time follows arrival.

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
SELECT order_id, SUM(quantity) OVER (PARTITION BY region ORDER BY PROCTIME() ROWS 2 PRECEDING) AS recent FROM orders;

-- expect append
-- [1, 2]
-- [10, 9]
-- [11, null]
-- [12, 12]
-- [13, 13]
-- [14, 7]
-- [15, 6]
-- [16, 8]
-- [17, 2]
-- [18, 5]
-- [19, 13]
-- [2, 1]
-- [20, 1]
-- [21, 5]
-- [22, 4]
-- [23, 6]
-- [24, 5]
-- [25, null]
-- [26, 6]
-- [27, 2]
-- [28, 6]
-- [29, 5]
-- [3, 6]
-- [30, 3]
-- [31, 10]
-- [32, 10]
-- [4, 1]
-- [5, 7]
-- [6, 7]
-- [7, null]
-- [8, 4]
-- [9, 6]
