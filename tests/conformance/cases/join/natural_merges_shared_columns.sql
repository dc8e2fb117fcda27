-- NATURAL JOIN matches the columns of the same name, and lists them first.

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

CREATE TABLE customers (
  customer_id INT,
  name STRING,
  country STRING,
  tier STRING,
  referrer_id INT,
  credit_limit DECIMAL(10, 2)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_customers.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM orders NATURAL LEFT JOIN (SELECT name, customer_id FROM customers);

-- expect updating
-- [101, 1, north, lamp, 2, 39.98, 2024-03-15T10:00, Ada]
-- [101, 15, east, desk, 2, 500.00, 2024-03-15T10:01:45.500, Ada]
-- [101, 22, north, mug, 1, 4.50, 2024-03-15T10:05, Ada]
-- [101, 29, north, chair, 1, 45.00, 2024-03-15T10:05:55, Ada]
-- [101, 3, north, chair, 4, 180.00, 2024-03-15T10:00:20, Ada]
-- [101, 9, north, lamp, 1, 19.99, 2024-03-15T10:00:59.999, Ada]
-- [102, 14, south, lamp, -1, -19.99, 2024-03-15T10:01:15, Bruno]
-- [102, 2, south, desk, 1, 250.00, 2024-03-15T10:00:05.250, Bruno]
-- [102, 20, south, chair, 1, 45.00, 2024-03-15T10:02:59.999, Bruno]
-- [102, 27, south, mug, -2, -9.00, 2024-03-15T10:05:40, Bruno]
-- [102, 7, null, chair, null, 45.00, 2024-03-15T10:00:45, Bruno]
-- [103, 10, south, null, 2, null, 2024-03-15T10:01, Chen]
-- [103, 18, null, lamp, 5, 99.95, 2024-03-15T10:02:10, Chen]
-- [103, 24, south, chair, 3, 135.00, 2024-03-15T10:05:20, Chen]
-- [103, 32, east, lamp, 1, 19.99, 2024-03-15T10:06:30, Chen]
-- [103, 4, east, lamp, 1, 19.99, 2024-03-15T10:00:12, Chen]
-- [104, 12, north, mug, 10, 45.00, 2024-03-15T10:01:30, Dara]
-- [104, 21, north, lamp, 2, 39.98, 2024-03-15T10:02:40, Dara]
-- [104, 30, south, rug, 2, 240.00, 2024-03-15T10:06:25, Dara]
-- [104, 6, north, desk, 1, 250.00, 2024-03-15T10:00:30, Dara]
-- [105, 16, east, mug, 3, 13.50, 2024-03-15T10:02, Eli]
-- [105, 26, east, shelf, 2, 150.50, 2024-03-15T10:05:40, Eli]
-- [105, 8, east, mug, 3, 13.50, 2024-03-15T10:01, Eli]
-- [106, 11, west, rug, null, null, 2024-03-15T10:01:10, Farid]
-- [106, 25, west, null, null, null, 2024-03-15T10:05:10, Farid]
-- [107, 13, north, chair, 2, 90.00, 2024-03-15T10:01:30, Gita]
-- [107, 28, north, lamp, 3, 59.97, 2024-03-15T10:06, Gita]
-- [108, 23, east, desk, 1, 250.00, 2024-03-15T10:05:00.001, Hugo]
-- [109, 31, east, mug, 7, 31.50, 2024-03-15T10:06:30, null]
-- [199, 17, south, shelf, 1, 75.25, 2024-03-15T10:01:50, null]
-- [null, 19, north, rug, 1, 120.00, 2024-03-15T10:02:30, null]
-- [null, 5, south, mug, 6, 27.00, 2024-03-15T10:00:30, null]
