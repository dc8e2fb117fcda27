-- JSON_OBJECTAGG orders its keys and keeps NULL; JSON_ARRAYAGG leaves NULL out.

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
  MOD(id, 3) AS bucket,
  JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE n) AS kept,
  JSON_OBJECTAGG(CAST(id AS STRING) VALUE s ABSENT ON NULL) AS absent,
  JSON_ARRAYAGG(NULLIF(MOD(id, 3), 0)) AS items
FROM strings
GROUP BY MOD(id, 3);

-- expect updating
-- [0, {"3":1,"6":4,"9":-1}, {"6":"a😀b🎉c","9":"x"}, []]
-- [1, {"1":3,"10":5,"4":-2,"7":20}, {"1":"Hello World","10":"the quick-BROWN fox_jumps 2nd","4":"  padded  ","7":"a,b,,c,"}, [1,1,1,1]]
-- [2, {"2":0,"5":2,"8":null}, {"2":"","5":"数据流处理引擎","8":"straße ÉCOLE"}, [2,2,2]]
