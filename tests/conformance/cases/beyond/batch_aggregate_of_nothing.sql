-- In batch mode an aggregate over no rows has a row.
-- beyond Flink: cannot change its mode within a script; the rows are from SQLite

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

SET 'execution.runtime-mode' = 'batch';

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT COUNT(*) AS n, MAX(quantity) AS most FROM orders WHERE amount > 9000;

-- expect append
-- [0, null]
