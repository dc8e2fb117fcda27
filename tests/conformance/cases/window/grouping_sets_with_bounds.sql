-- Grouping sets beside the bounds stay a window aggregate.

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
SELECT window_start, region, product, COUNT(*) AS n FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(order_time), INTERVAL '5' MINUTE, INTERVAL '10' MINUTE))
GROUP BY window_start, window_end, GROUPING SETS ((region), (product), ());

-- expect append
-- [2024-03-15T10:00, east, null, 4]
-- [2024-03-15T10:00, east, null, 8]
-- [2024-03-15T10:00, north, null, 11]
-- [2024-03-15T10:00, north, null, 8]
-- [2024-03-15T10:00, null, chair, 4]
-- [2024-03-15T10:00, null, chair, 6]
-- [2024-03-15T10:00, null, desk, 3]
-- [2024-03-15T10:00, null, desk, 4]
-- [2024-03-15T10:00, null, lamp, 6]
-- [2024-03-15T10:00, null, lamp, 8]
-- [2024-03-15T10:00, null, mug, 4]
-- [2024-03-15T10:00, null, mug, 7]
-- [2024-03-15T10:00, null, null, 1]
-- [2024-03-15T10:00, null, null, 21]
-- [2024-03-15T10:00, null, null, 2]
-- [2024-03-15T10:00, null, null, 2]
-- [2024-03-15T10:00, null, null, 2]
-- [2024-03-15T10:00, null, null, 32]
-- [2024-03-15T10:00, null, rug, 2]
-- [2024-03-15T10:00, null, rug, 3]
-- [2024-03-15T10:00, null, shelf, 1]
-- [2024-03-15T10:00, null, shelf, 2]
-- [2024-03-15T10:00, south, null, 6]
-- [2024-03-15T10:00, south, null, 9]
-- [2024-03-15T10:00, west, null, 1]
-- [2024-03-15T10:00, west, null, 2]
