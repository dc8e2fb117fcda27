-- USE MODULES core changes nothing.

USE MODULES core;

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT 1 AS done;

-- expect append
-- [1]
