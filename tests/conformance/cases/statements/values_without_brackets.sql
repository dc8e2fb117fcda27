-- VALUES of single values.

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM (VALUES 1, 2, 3);

-- expect append
-- [1]
-- [2]
-- [3]
