-- A window over each key's latest row.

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

CREATE VIEW latest AS SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY order_time DESC) AS seq FROM orders) WHERE seq = 1;

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT window_start, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE latest, DESCRIPTOR(order_time), INTERVAL '1' HOUR)) GROUP BY window_start, window_end;

-- expect append
-- [2024-03-15T10:00, 11]
