-- Top-N over a group window.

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
SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY s, e ORDER BY n DESC, region) AS place FROM (
  SELECT TUMBLE_START(order_time, INTERVAL '2' MINUTE) AS s, TUMBLE_END(order_time, INTERVAL '2' MINUTE) AS e, region, COUNT(*) AS n
  FROM orders GROUP BY region, TUMBLE(order_time, INTERVAL '2' MINUTE))) WHERE place <= 2;

-- expect updating
-- [2024-03-15T10:00, 2024-03-15T10:02, north, 6, 1]
-- [2024-03-15T10:00, 2024-03-15T10:02, south, 5, 2]
-- [2024-03-15T10:02, 2024-03-15T10:04, north, 2, 1]
-- [2024-03-15T10:02, 2024-03-15T10:04, null, 1, 2]
-- [2024-03-15T10:04, 2024-03-15T10:06, east, 2, 1]
-- [2024-03-15T10:04, 2024-03-15T10:06, north, 2, 2]
-- [2024-03-15T10:06, 2024-03-15T10:08, east, 2, 1]
-- [2024-03-15T10:06, 2024-03-15T10:08, north, 1, 2]
