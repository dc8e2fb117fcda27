-- The sink's check also catches a NULL from a source column that is declared NOT NULL.

CREATE TABLE t (absent INT NOT NULL) WITH ('connector' = 'filesystem', 'path' = 'data/val_times.json', 'format' = 'json');

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM t;

-- expect error: absent
