-- Long IN lists of numbers, text and dates, with and without NULL.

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
  qty IN (1, 2, 3, 5, 8, 13, 21, 1000) AS of_integers,
  price NOT IN (0, 2.5, 3, 4, 5, 6, 7, 19.99, NULL) AS with_null,
  CAST(qty AS STRING) IN ('1', '-7', 'a', 'b', 'c', 'd', 'e', 'f') AS of_text,
  qty IN ('1', '2') AS text_as_numbers
FROM decimals;

-- expect append
-- [1, true, false, false, false]
-- [2, true, null, false, true]
-- [3, false, false, true, false]
-- [4, true, false, true, true]
-- [5, false, null, false, false]
-- [6, null, null, null, null]
-- [7, true, null, false, false]
-- [8, false, null, false, false]
-- [9, false, null, false, false]
