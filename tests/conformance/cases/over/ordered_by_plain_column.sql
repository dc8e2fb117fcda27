-- OVER may be ordered by a column that is no time attribute.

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
SELECT order_id, SUM(quantity) OVER (PARTITION BY region ORDER BY order_id) AS so_far FROM orders;

-- expect updating
-- [1, 2]
-- [10, 9]
-- [11, null]
-- [12, 18]
-- [13, 20]
-- [14, 8]
-- [15, 6]
-- [16, 9]
-- [17, 9]
-- [18, 5]
-- [19, 21]
-- [2, 1]
-- [20, 10]
-- [21, 23]
-- [22, 24]
-- [23, 10]
-- [24, 13]
-- [25, null]
-- [26, 12]
-- [27, 11]
-- [28, 27]
-- [29, 28]
-- [3, 6]
-- [30, 13]
-- [31, 19]
-- [32, 20]
-- [4, 1]
-- [5, 7]
-- [6, 7]
-- [7, null]
-- [8, 4]
-- [9, 8]
