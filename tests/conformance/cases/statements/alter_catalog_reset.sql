-- A catalog's default database can be reset.

CREATE CATALOG IF NOT EXISTS c COMMENT 'x' WITH ('type' = 'generic_in_memory');

ALTER CATALOG c SET ('default-database' = 'e');

ALTER CATALOG c RESET ('default-database');

ALTER CATALOG c COMMENT 'y';

DROP CATALOG c;

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT 1 x;

-- expect append
-- [1]
