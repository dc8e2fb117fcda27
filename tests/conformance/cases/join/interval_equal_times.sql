-- Equal event times are an interval of no length.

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

CREATE TABLE payments (
  payment_id INT,
  order_id INT,
  pay_type STRING,
  paid DECIMAL(10, 2),
  pay_time TIMESTAMP(3),
  WATERMARK FOR pay_time AS pay_time - INTERVAL '30' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_payments.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT o.order_id, p.payment_id FROM orders o LEFT JOIN payments p ON o.order_id = p.order_id AND o.order_time = p.pay_time;

-- expect append
-- [1, 501]
-- [10, null]
-- [11, null]
-- [12, 509]
-- [13, null]
-- [14, null]
-- [15, null]
-- [16, null]
-- [17, null]
-- [18, null]
-- [19, null]
-- [2, null]
-- [20, null]
-- [21, null]
-- [22, null]
-- [23, null]
-- [24, null]
-- [25, null]
-- [26, null]
-- [27, null]
-- [28, null]
-- [29, null]
-- [3, null]
-- [30, null]
-- [31, null]
-- [32, null]
-- [4, null]
-- [5, null]
-- [6, null]
-- [7, null]
-- [8, null]
-- [9, null]
