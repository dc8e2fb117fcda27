-- A seed from a column gives the first number of its Java sequence.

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
SELECT
  id,
  RAND(id) AS fraction,
  RAND_INTEGER(id, 10) AS digit,
  RAND_INTEGER(id, 16) AS nibble
FROM strings;

-- expect append
-- [1, 0.7308781907032909, 5, 11]
-- [10, 0.7304302967434272, 3, 11]
-- [2, 0.7311469360199058, 8, 11]
-- [3, 0.731057369148862, 4, 11]
-- [4, 0.7306094602878371, 2, 11]
-- [5, 0.730519863614471, 7, 11]
-- [6, 0.7307886238322471, 1, 11]
-- [7, 0.7306990420600421, 6, 11]
-- [8, 0.7302511331990172, 4, 11]
-- [9, 0.7301615514268123, 9, 11]
