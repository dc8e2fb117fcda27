-- In batch mode OVER takes any order and frame.
-- beyond Flink: cannot change its mode within a script; the rows are from SQLite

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

SET 'execution.runtime-mode' = 'batch';

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT order_id,
  SUM(quantity) OVER (PARTITION BY region) AS region_units,
  MAX(quantity) OVER (ORDER BY order_id DESC ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING) AS nearby
FROM orders;

-- expect append
-- [1, 28, 2]
-- [10, 13, 3]
-- [11, null, 10]
-- [12, 28, 10]
-- [13, 28, 10]
-- [14, 13, 10]
-- [15, 20, 3]
-- [16, 20, 3]
-- [17, 13, 5]
-- [18, 5, 5]
-- [19, 28, 5]
-- [2, 13, 4]
-- [20, 13, 5]
-- [21, 28, 2]
-- [22, 28, 2]
-- [23, 20, 3]
-- [24, 13, 3]
-- [25, null, 3]
-- [26, 20, 3]
-- [27, 13, 3]
-- [28, 28, 3]
-- [29, 28, 3]
-- [3, 28, 4]
-- [30, 13, 7]
-- [31, 20, 7]
-- [32, 20, 7]
-- [4, 20, 6]
-- [5, 13, 6]
-- [6, 28, 6]
-- [7, 5, 6]
-- [8, 20, 3]
-- [9, 28, 3]
