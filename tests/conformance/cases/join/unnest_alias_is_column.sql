-- The alias of UNNEST names its only column too.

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
SELECT cart_id, tag FROM carts, UNNEST(tags) AS tag;

-- expect append
-- [1, gift]
-- [1, sale]
-- [10, ]
-- [12, b2b]
-- [13, null]
-- [14, gift]
-- [14, new]
-- [15, sale]
-- [4, sale]
-- [4, sale]
-- [5, b2b]
-- [5, bulk]
-- [5, null]
-- [6, gift]
-- [7, new]
-- [9, bulk]
-- [9, gift]
-- [9, sale]
