-- Two UNNESTs of one row multiply.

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
SELECT cart_id, tag, sku FROM carts, UNNEST(tags) AS t (tag), UNNEST(items) AS i (sku, quantity, price);

-- expect append
-- [1, gift, lamp]
-- [1, gift, mug]
-- [1, sale, lamp]
-- [1, sale, mug]
-- [10, , rug]
-- [12, b2b, shelf]
-- [13, null, lamp]
-- [13, null, mug]
-- [14, gift, chair]
-- [14, new, chair]
-- [15, sale, lamp]
-- [5, b2b, chair]
-- [5, b2b, chair]
-- [5, b2b, rug]
-- [5, bulk, chair]
-- [5, bulk, chair]
-- [5, bulk, rug]
-- [5, null, chair]
-- [5, null, chair]
-- [5, null, rug]
-- [6, gift, mug]
-- [7, new, null]
-- [7, new, shelf]
-- [9, bulk, desk]
-- [9, bulk, lamp]
-- [9, bulk, mug]
-- [9, gift, desk]
-- [9, gift, lamp]
-- [9, gift, mug]
-- [9, sale, desk]
-- [9, sale, lamp]
-- [9, sale, mug]
