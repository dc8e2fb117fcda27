-- MAP_UNION gives the last map's entries first.

CREATE TABLE collections (
  id INT,
  nums ARRAY<INT>,
  tags ARRAY<STRING>,
  scores MAP<STRING, INT>
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_collections.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT id, MAP_KEYS(MAP_UNION(MAP['zeta', id, 'alpha', 2], scores, MAP['q', 1, 'b', 9])) AS names
FROM collections;

-- expect append
-- [1, [q, b, a, zeta, alpha]]
-- [2, [q, b, zeta, alpha]]
-- [3, [q, b, zeta, alpha]]
-- [4, null]
-- [5, [q, b, a, c, zeta, alpha]]
-- [6, [q, b, 键, a, zeta, alpha]]
-- [7, [q, b, A, zeta, alpha]]
-- [8, [q, b, a, c, zeta, alpha]]
