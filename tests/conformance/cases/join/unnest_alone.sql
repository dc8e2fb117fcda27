-- UNNEST of a constant is a table.

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT n * 2 AS twice FROM UNNEST(ARRAY[1, 2, 2]) AS t (n);

-- expect append
-- [2]
-- [4]
-- [4]
