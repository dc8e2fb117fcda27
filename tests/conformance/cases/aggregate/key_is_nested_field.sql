-- Keys may be fields and items.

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
SELECT items[1].sku AS sku, attributes['channel'] AS channel, COUNT(*) AS n FROM carts GROUP BY items[1].sku, attributes['channel'];

-- expect updating
-- [chair, app, 1]
-- [chair, phone, 1]
-- [desk, app, 1]
-- [lamp, null, 1]
-- [lamp, web, 2]
-- [mug, null, 1]
-- [mug, web, 1]
-- [null, app, 1]
-- [null, null, 3]
-- [null, web, 1]
-- [rug, , 1]
-- [shelf, null, 1]
