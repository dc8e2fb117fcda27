-- Windows of one kind can be combined and grouped again.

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
SELECT window_start, SUM(n) AS n FROM (
  SELECT window_start, window_end, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(order_time), INTERVAL '2' MINUTE)) GROUP BY window_start, window_end
  UNION ALL
  SELECT window_start, window_end, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE payments, DESCRIPTOR(pay_time), INTERVAL '2' MINUTE)) GROUP BY window_start, window_end
) GROUP BY window_start, window_end;

-- expect append
-- [2024-03-15T10:00, 26]
-- [2024-03-15T10:02, 10]
-- [2024-03-15T10:04, 11]
-- [2024-03-15T10:06, 7]
-- [2024-03-15T10:08, 1]
