-- Decimals whose common type would pass 38 digits are compared exactly.
-- beyond Flink: rounds one side before comparing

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
  wide = CAST(wide AS DECIMAL(38, 2)) AS survives_rounding
FROM decimals;

-- expect append
-- [1, false]
-- [2, false]
-- [3, false]
-- [4, true]
-- [5, null]
-- [6, true]
-- [7, false]
-- [8, false]
-- [9, true]
