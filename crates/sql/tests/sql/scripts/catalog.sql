CREATE TABLE base (
  id INT COMMENT 'the key', name STRING, sent TIMESTAMP_LTZ(3) METADATA FROM 'timestamp' VIRTUAL,
  loud AS UPPER(name), PRIMARY KEY (id) NOT ENFORCED, WATERMARK FOR sent AS sent - INTERVAL '1' SECOND
) PARTITIONED BY (name) WITH ('connector' = 'x', 'password' = 'hunter2');
DESCRIBE base;
CREATE TABLE copy (extra MAP<STRING, ARRAY<INT NOT NULL>>) WITH ('path' = 'p') LIKE base (EXCLUDING GENERATED);
ALTER TABLE copy ADD (first_one BOOLEAN FIRST, twice AS id * 2 AFTER id);
ALTER TABLE copy MODIFY name VARCHAR(10);
ALTER TABLE copy RENAME extra TO more;
ALTER TABLE copy DROP WATERMARK;
ALTER TABLE copy DROP id;
SHOW CREATE TABLE copy;

CREATE DATABASE shop;
CREATE VIEW shop.everything AS SELECT * FROM base;
ALTER TABLE base ADD later INT;
USE shop;
SHOW COLUMNS FROM everything NOT LIKE '%ou%';
SHOW TABLES FROM default_database;
SHOW VIEWS LIKE 'none';
DROP TABLE everything;
DROP DATABASE default_database;

CREATE CATALOG other WITH ('type' = 'generic_in_memory');
USE CATALOG other;
SHOW CURRENT DATABASE;
CREATE TABLE made (note STRING, id BIGINT) WITH ('connector' = 'x') AS SELECT id FROM default_catalog.shop.everything;

BEGIN STATEMENT SET;
INSERT INTO made VALUES ('a', 1);
INSERT INTO default_catalog.default_database.base PARTITION (name = 'b') SELECT 2, NULL;
END;
SET pipeline.name = a b;
SET;
