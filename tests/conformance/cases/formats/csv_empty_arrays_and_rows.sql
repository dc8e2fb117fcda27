-- An empty CSV field is an empty array but a NULL row, and a time is cut to its precision.

CREATE TABLE parts (
  id INT,
  nums ARRAY<INT>,
  pair ROW<x INT, y INT>,
  tm TIME
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/io_empty_parts.csv',
  'format' = 'csv',
  'csv.array-element-delimiter' = '|',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM parts;

-- expect append
-- [1, [1, 2], +I[3, 4], 01:02:03]
-- [2, [], null, 01:02]
-- [3, [1, null, 2], +I[null, null], null]
