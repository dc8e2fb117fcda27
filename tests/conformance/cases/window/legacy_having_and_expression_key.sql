-- A group window takes HAVING and computed keys.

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
SELECT UPPER(region) AS region, HOP_END(order_time, INTERVAL '1' MINUTE, INTERVAL '150' SECOND(3)) AS ends, COUNT(*) AS n
FROM orders GROUP BY HOP(order_time, INTERVAL '1' MINUTE, INTERVAL '150' SECOND(3)), UPPER(region) HAVING COUNT(*) > 2;

-- expect append
-- [EAST, 2024-03-15T10:02:30, 4]
-- [EAST, 2024-03-15T10:03:30, 3]
-- [EAST, 2024-03-15T10:07:30, 4]
-- [NORTH, 2024-03-15T10:01:30, 4]
-- [NORTH, 2024-03-15T10:02:30, 6]
-- [NORTH, 2024-03-15T10:03:30, 4]
-- [NORTH, 2024-03-15T10:06:30, 3]
-- [NORTH, 2024-03-15T10:07:30, 3]
-- [SOUTH, 2024-03-15T10:01:30, 4]
-- [SOUTH, 2024-03-15T10:02:30, 5]
-- [SOUTH, 2024-03-15T10:03:30, 4]
-- [SOUTH, 2024-03-15T10:06:30, 3]
-- [SOUTH, 2024-03-15T10:07:30, 3]
