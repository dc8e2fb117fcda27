-- LEFT JOIN UNNEST keeps rows without items.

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
SELECT cart_id, i.sku FROM carts LEFT JOIN UNNEST(items) AS i ON TRUE;

-- expect append
-- [1, lamp]
-- [1, mug]
-- [10, rug]
-- [11, null]
-- [12, shelf]
-- [13, lamp]
-- [13, mug]
-- [14, chair]
-- [15, lamp]
-- [2, desk]
-- [3, null]
-- [4, null]
-- [5, chair]
-- [5, chair]
-- [5, rug]
-- [6, mug]
-- [7, null]
-- [7, shelf]
-- [8, null]
-- [9, desk]
-- [9, lamp]
-- [9, mug]
