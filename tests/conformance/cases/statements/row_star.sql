-- A star after a ROW column lists its fields.

CREATE TABLE carts (
  cart_id INT,
  tags ARRAY<STRING>,
  items ARRAY<ROW<sku STRING, quantity INT, price DECIMAL(8, 2)>>,
  attributes MAP<STRING, STRING>
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_carts.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT t.first_item.* FROM (SELECT items[1] AS first_item FROM carts) t;

-- expect append
-- [chair, 1, 45.00]
-- [chair, 8, 45.00]
-- [desk, 1, 250.00]
-- [lamp, 0, 19.99]
-- [lamp, 10, 17.50]
-- [lamp, 2, 19.99]
-- [mug, 1, 4.50]
-- [mug, 4, 4.50]
-- [null, 1, 9.99]
-- [null, null, null]
-- [null, null, null]
-- [null, null, null]
-- [null, null, null]
-- [rug, 1, 120.00]
-- [shelf, 3, 75.25]
