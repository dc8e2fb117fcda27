-- VALUES may spell out ROW, and hold rows.

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT id, p FROM (VALUES ROW(1, ROW('a', 2)), ROW(2, ROW('bc', 3))) AS t (id, p);

-- expect append
-- [1, +I[a, 2]]
-- [2, +I[bc, 3]]
