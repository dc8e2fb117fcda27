-- A field of a ROW column can be named alone.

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
SELECT sku FROM (SELECT items[1] AS first_item FROM carts);

-- expect append
-- [chair]
-- [chair]
-- [desk]
-- [lamp]
-- [lamp]
-- [lamp]
-- [mug]
-- [mug]
-- [null]
-- [null]
-- [null]
-- [null]
-- [null]
-- [rug]
-- [shelf]
