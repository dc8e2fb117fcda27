-- TRIM_PAD also fits values whose own type claims that they fit.

SET 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD';

CREATE TABLE t (s VARCHAR(3), t CHAR(3)) WITH ('connector' = 'filesystem', 'path' = 'data/val_strings.json', 'format' = 'json');

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM t;

-- expect append
-- [  p,    ]
-- [,    ]
-- [Hel, o  ]
-- [a,b, ,  ]
-- [a😀b, b  ]
-- [null, x  ]
-- [str, null]
-- [the, fox]
-- [x, xyz]
-- [数据流, 处理 ]
