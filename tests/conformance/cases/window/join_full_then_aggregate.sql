-- A window join can be grouped by its bounds.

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
SELECT o.window_start, COUNT(*) AS n FROM TUMBLE(TABLE orders, DESCRIPTOR(order_time), INTERVAL '1' MINUTE) o
JOIN TUMBLE(TABLE payments, DESCRIPTOR(pay_time), INTERVAL '1' MINUTE) p
ON o.order_id = p.order_id AND o.window_start = p.window_start AND o.window_end = p.window_end GROUP BY o.window_start, o.window_end;

-- expect append
-- [2024-03-15T10:00, 4]
-- [2024-03-15T10:01, 2]
-- [2024-03-15T10:05, 2]
