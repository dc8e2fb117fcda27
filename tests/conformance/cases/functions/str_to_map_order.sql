-- STR_TO_MAP gives its entries in the order of a hash table.

CREATE TABLE pairs (
  id INT,
  query STRING,
  attrs STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_pairs.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT id, MAP_KEYS(STR_TO_MAP(query, '&', '=')) AS names,
  MAP_VALUES(STR_TO_MAP('zeta=1,mid=2,a=3,' || attrs)) AS numbers,
  CAST(STR_TO_MAP('zeta=1,alpha=2,mid=3,键=4,b=' || CAST(id AS STRING)) AS STRING) AS spelt
FROM pairs;

-- expect append
-- [1, [a, b], [1, 2, 1, 2], {zeta=1, mid=3, b=1, 键=4, alpha=2}]
-- [2, [a], [1, 2, 3, 1, 2], {zeta=1, mid=3, b=2, 键=4, alpha=2}]
-- [3, [a, b], [1, 2, null, ], {zeta=1, mid=3, b=3, 键=4, alpha=2}]
-- [4, [a, b], [1, 2, 1;b=2], {zeta=1, mid=3, b=4, 键=4, alpha=2}]
-- [5, [b], [1, 2, 3, 😀], {zeta=1, mid=3, b=5, 键=4, alpha=2}]
-- [6, [], [1, 2, 3], {zeta=1, mid=3, b=6, 键=4, alpha=2}]
-- [7, null, null, {zeta=1, mid=3, b=7, 键=4, alpha=2}]
