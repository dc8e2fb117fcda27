-- A value of another length is cast to its column's type.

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

CREATE TABLE printed (initials VARCHAR(3), code CHAR(4), parts ARRAY<VARCHAR(2)>) WITH ('connector' = 'print');

INSERT INTO printed SELECT s, CAST(t AS CHAR(2)), ARRAY[s, t] FROM strings;

-- expect updating
-- [  p,     , [  ,  ]]
-- [,     , [, ]]
-- [Hel, o   , [He, o]]
-- [a,b, ,   , [a,, ,]]
-- [a😀b, b   , [a😀, b]]
-- [null, x   , [null, x]]
-- [str, null, [st, null]]
-- [the, fo  , [th, fo]]
-- [x, xy  , [x, xy]]
-- [数据流, 处理  , [数据, 处理]]
