-- ANY, SOME and ALL compare with a list of values.

CREATE TABLE strings (
  id INT,
  s STRING,
  t STRING,
  n INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_strings.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT id, n = SOME (0, 3) AS listed, n > ALL (1, id) AS greatest_of_all, n <> ANY (3, CAST(NULL AS INT)) AS differs
FROM strings;

-- expect append
-- [1, true, true, null]
-- [10, false, false, true]
-- [2, true, false, true]
-- [3, false, false, true]
-- [4, false, false, true]
-- [5, false, false, true]
-- [6, false, false, true]
-- [7, false, true, true]
-- [8, null, null, null]
-- [9, false, false, true]
