-- Properties of a database change no result.

CREATE DATABASE d COMMENT 'x' WITH ('owner' = 'a');
ALTER DATABASE d SET ('owner' = 'b');
CREATE CATALOG c WITH ('type' = 'generic_in_memory');
ALTER CATALOG c COMMENT 'scratch';
ALTER CATALOG c SET ('default-database' = 'db');

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT 1 AS done;

-- expect append
-- [1]
