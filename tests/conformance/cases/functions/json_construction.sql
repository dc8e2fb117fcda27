-- JSON_OBJECT and JSON_ARRAY embed one another and JSON(), and quote other text.

CREATE TABLE decimals (
  id INT,
  price DECIMAL(10, 2),
  rate DECIMAL(6, 4),
  qty INT,
  wide DECIMAL(38, 18)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_decimals.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT
  id,
  JSON_OBJECT('z' VALUE price, KEY 'a' VALUE JSON_ARRAY(qty, JSON_OBJECT())) AS nested,
  JSON_OBJECT('raw' VALUE JSON('{"b": 1.10, "a": [1]}'), 'text' VALUE JSON_STRING(qty)) AS marked,
  JSON_ARRAY(price, ARRAY[qty], MAP['k', rate] NULL ON NULL) AS with_nulls,
  JSON_STRING(CAST(ROW(qty, 'x') AS ROW<z INT, a STRING>)) AS of_row
FROM decimals;

-- expect append
-- [1, {"a":[3,{}],"z":19.99}, {"raw":{"a":[1],"b":1.10},"text":"3"}, [19.99,[3],{"k":0.0825}], {"a":"x","z":3}]
-- [2, {"a":[2,{}],"z":-2.50}, {"raw":{"a":[1],"b":1.10},"text":"2"}, [-2.50,[2],{"k":1.5000}], {"a":"x","z":2}]
-- [3, {"a":[-7,{}],"z":2.50}, {"raw":{"a":[1],"b":1.10},"text":"-7"}, [2.50,[-7],{"k":-0.3333}], {"a":"x","z":-7}]
-- [4, {"a":[1,{}],"z":0.00}, {"raw":{"a":[1],"b":1.10},"text":"1"}, [0.00,[1],{"k":7.0000}], {"a":"x","z":1}]
-- [5, {"a":[4,{}],"z":null}, {"raw":{"a":[1],"b":1.10},"text":"4"}, [null,[4],{"k":0.1000}], {"a":"x","z":4}]
-- [6, {"a":[{}],"z":100.00}, {"raw":{"a":[1],"b":1.10},"text":null}, [100.00,[null],{"k":null}], {"a":"x","z":null}]
-- [7, {"a":[1000,{}],"z":99999999.99}, {"raw":{"a":[1],"b":1.10},"text":"1000"}, [99999999.99,[1000],{"k":99.9999}], {"a":"x","z":1000}]
-- [8, {"a":[6,{}],"z":0.05}, {"raw":{"a":[1],"b":1.10},"text":"6"}, [0.05,[6],{"k":0.0001}], {"a":"x","z":6}]
-- [9, {"a":[9,{}],"z":-1234.55}, {"raw":{"a":[1],"b":1.10},"text":"9"}, [-1234.55,[9],{"k":3.0000}], {"a":"x","z":9}]
