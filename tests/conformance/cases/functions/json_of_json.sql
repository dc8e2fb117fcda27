-- JSON_STRING and the JSON aggregates embed what JSON_OBJECT and JSON_ARRAY build.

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
SELECT id, JSON_STRING(JSON_OBJECT('id' VALUE id)) AS plain,
  JSON_ARRAY(JSON_STRING(JSON_ARRAY(id))) AS quoted,
  JSON_ARRAYAGG(JSON_OBJECT('n' VALUE n)) AS objects,
  JSON_OBJECTAGG('n' VALUE JSON_ARRAY(n)) AS arrays
FROM strings GROUP BY id;

-- expect updating
-- [1, {"id":1}, ["[1]"], [{"n":3}], {"n":[3]}]
-- [10, {"id":10}, ["[10]"], [{"n":5}], {"n":[5]}]
-- [2, {"id":2}, ["[2]"], [{"n":0}], {"n":[0]}]
-- [3, {"id":3}, ["[3]"], [{"n":1}], {"n":[1]}]
-- [4, {"id":4}, ["[4]"], [{"n":-2}], {"n":[-2]}]
-- [5, {"id":5}, ["[5]"], [{"n":2}], {"n":[2]}]
-- [6, {"id":6}, ["[6]"], [{"n":4}], {"n":[4]}]
-- [7, {"id":7}, ["[7]"], [{"n":20}], {"n":[20]}]
-- [8, {"id":8}, ["[8]"], [{"n":null}], {"n":[]}]
-- [9, {"id":9}, ["[9]"], [{"n":-1}], {"n":[-1]}]
