-- Legacy casts spell words in lower case, and rows without spaces.

SET 'table.exec.legacy-cast-behaviour' = 'ENABLED';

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
SELECT id, CAST(nums AS STRING) AS list, CAST(scores AS STRING) AS entries, CAST(ROW(id, tags[1], id > 1) AS STRING) AS fields
FROM collections;

-- expect append
-- [1, [3, 1, 2], {a=1, b=2}, (1,red,false)]
-- [2, [1, 1, 2, 2, 1], {b=-5}, (2,b,true)]
-- [3, [], {}, (3,null,true)]
-- [4, null, null, (4,null,true)]
-- [5, [5, null, -5, null], {a=null, c=3}, (5,x,true)]
-- [6, [0], {键=7, a=0}, (6,中文,true)]
-- [7, [2147483647, -2147483648], {A=9}, (7,solo,true)]
-- [8, [2, 4], {a=4, c=6, b=5}, (8,Z,true)]
