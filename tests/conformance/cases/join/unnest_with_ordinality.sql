-- WITH ORDINALITY numbers the items from one.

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
SELECT cart_id, tag, place FROM carts CROSS JOIN UNNEST(tags) WITH ORDINALITY AS t (tag, place);

-- expect append
-- [1, gift, 1]
-- [1, sale, 2]
-- [10, , 1]
-- [12, b2b, 1]
-- [13, null, 1]
-- [14, gift, 2]
-- [14, new, 1]
-- [15, sale, 1]
-- [4, sale, 1]
-- [4, sale, 2]
-- [5, b2b, 3]
-- [5, bulk, 1]
-- [5, null, 2]
-- [6, gift, 1]
-- [7, new, 1]
-- [9, bulk, 2]
-- [9, gift, 3]
-- [9, sale, 1]
