-- The position follows the fields of a row.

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
SELECT cart_id, sku, place FROM carts, UNNEST(items) WITH ORDINALITY AS t (sku, quantity, price, place);

-- expect append
-- [1, lamp, 1]
-- [1, mug, 2]
-- [10, rug, 1]
-- [12, shelf, 1]
-- [13, lamp, 2]
-- [13, mug, 1]
-- [14, chair, 1]
-- [15, lamp, 1]
-- [2, desk, 1]
-- [5, chair, 1]
-- [5, chair, 2]
-- [5, rug, 3]
-- [6, mug, 1]
-- [7, null, 1]
-- [7, shelf, 2]
-- [9, desk, 2]
-- [9, lamp, 1]
-- [9, mug, 3]
