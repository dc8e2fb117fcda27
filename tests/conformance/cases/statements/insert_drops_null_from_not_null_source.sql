-- DROP also applies to a NULL from a source column that is declared NOT NULL.

SET 'table.exec.sink.not-null-enforcer' = 'DROP';

CREATE TABLE t (id INT, n INT NOT NULL) WITH ('connector' = 'filesystem', 'path' = 'data/val_times.json', 'format' = 'json');

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM t;

-- expect append
-- [1, 12]
-- [2, 1]
-- [3, 2]
-- [4, -2]
-- [5, 0]
-- [6, 6]
-- [7, 1]
-- [9, -1]
