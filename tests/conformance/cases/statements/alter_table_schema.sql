-- ALTER TABLE adds, changes and renames columns and watermarks.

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

ALTER TABLE orders DROP WATERMARK;
ALTER TABLE orders ADD (total AS quantity * amount AFTER order_id, WATERMARK FOR order_time AS order_time - INTERVAL '1' MINUTE);
ALTER TABLE orders MODIFY customer_id STRING COMMENT 'as text';
ALTER TABLE orders RENAME region TO area;
ALTER TABLE orders RENAME TO sales;

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM sales WHERE area = 'north';

-- expect append
-- [1, 79.96, 101, north, lamp, 2, 39.98, 2024-03-15T10:00]
-- [12, 450.00, 104, north, mug, 10, 45.00, 2024-03-15T10:01:30]
-- [13, 180.00, 107, north, chair, 2, 90.00, 2024-03-15T10:01:30]
-- [19, 120.00, null, north, rug, 1, 120.00, 2024-03-15T10:02:30]
-- [21, 79.96, 104, north, lamp, 2, 39.98, 2024-03-15T10:02:40]
-- [22, 4.50, 101, north, mug, 1, 4.50, 2024-03-15T10:05]
-- [28, 179.91, 107, north, lamp, 3, 59.97, 2024-03-15T10:06]
-- [29, 45.00, 101, north, chair, 1, 45.00, 2024-03-15T10:05:55]
-- [3, 720.00, 101, north, chair, 4, 180.00, 2024-03-15T10:00:20]
-- [6, 250.00, 104, north, desk, 1, 250.00, 2024-03-15T10:00:30]
-- [9, 19.99, 101, north, lamp, 1, 19.99, 2024-03-15T10:00:59.999]
