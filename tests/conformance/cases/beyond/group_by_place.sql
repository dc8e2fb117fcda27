-- GROUP BY takes a place in the select list; EVERY, BOOL_OR and ANY_VALUE skip NULL.
-- beyond Flink: takes the number for a constant, and lacks these aggregates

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

CREATE TABLE any_value (
  id INT,
  payload STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_any_value.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT region, EVERY(quantity > 1) AS all_several, BOOL_OR(quantity > 4) AS any_many, ANY_VALUE(region) AS again
FROM orders GROUP BY 1;

-- expect updating
-- [east, false, true, east]
-- [north, false, true, north]
-- [null, true, true, null]
-- [south, false, true, south]
-- [west, null, null, west]
