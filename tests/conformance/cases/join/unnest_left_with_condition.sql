-- LEFT JOIN UNNEST pads a row none of whose items meets the condition.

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
SELECT cart_id, tag FROM carts LEFT JOIN UNNEST(tags) AS t (tag) ON tag <> 'sale';

-- expect append
-- [1, gift]
-- [10, ]
-- [11, null]
-- [12, b2b]
-- [13, null]
-- [14, gift]
-- [14, new]
-- [15, null]
-- [2, null]
-- [3, null]
-- [4, null]
-- [5, b2b]
-- [5, bulk]
-- [6, gift]
-- [7, new]
-- [8, null]
-- [9, bulk]
-- [9, gift]
