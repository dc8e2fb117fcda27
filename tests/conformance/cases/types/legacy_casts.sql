-- With the legacy behaviour a failing CAST gives NULL, and text is neither cut nor padded.

SET 'table.exec.legacy-cast-behaviour' = 'ENABLED';

CREATE TABLE texts (
  id INT,
  txt STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_number_texts.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT
  id,
  CAST(txt AS INT) AS as_int,
  CAST(txt AS VARCHAR(1)) AS uncut,
  CAST(id > 3 AS STRING) AS word
FROM texts;

-- expect append
-- [1, 42, 42, false]
-- [10, null, , true]
-- [11, null, abc, true]
-- [12, null, 1,000, true]
-- [13, null, 3000000000, true]
-- [14, null, 0x1F, true]
-- [15, null, null, true]
-- [2, 42,  42 , false]
-- [3, 7, +7, false]
-- [4, -7, -007, true]
-- [5, 3, 3.99, true]
-- [6, -3, -3.995, true]
-- [7, null, 1e3, true]
-- [8, 0, .5, true]
-- [9, 5, 5., true]
