-- OVER may partition by the bounds of a window.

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
SELECT order_id, SUM(amount) OVER (PARTITION BY window_start ORDER BY order_time) AS so_far FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(order_time), INTERVAL '2' MINUTE));

-- expect append
-- [1, 39.98]
-- [10, 845.46]
-- [11, 845.46]
-- [12, 960.47]
-- [13, 960.47]
-- [14, 825.47]
-- [15, 1460.47]
-- [16, 13.50]
-- [17, 1535.72]
-- [18, 113.45]
-- [19, 233.45]
-- [2, 289.98]
-- [20, 318.43]
-- [21, 273.43]
-- [22, 4.50]
-- [23, 254.50]
-- [24, 389.50]
-- [25, 254.50]
-- [26, 531.00]
-- [27, 531.00]
-- [28, 59.97]
-- [29, 576.00]
-- [3, 489.97]
-- [30, 299.97]
-- [31, 351.46]
-- [32, 351.46]
-- [4, 309.97]
-- [5, 766.97]
-- [6, 766.97]
-- [7, 811.97]
-- [8, 845.46]
-- [9, 831.96]
