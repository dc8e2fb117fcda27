-- ALTER VIEW replaces or renames a view.

CREATE TABLE customers (
  customer_id INT,
  name STRING,
  country STRING,
  tier STRING,
  referrer_id INT,
  credit_limit DECIMAL(10, 2)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_customers.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE VIEW v (a, b) COMMENT 'two' AS SELECT name, tier FROM customers;
ALTER VIEW v RENAME TO w;
ALTER VIEW w AS SELECT country FROM customers;

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM w;

-- expect append
-- [BR]
-- [BR]
-- [CN]
-- [DE]
-- [DE]
-- [DE]
-- [IN]
-- [PT]
-- [SE]
-- [US]
-- [US]
-- [US]
-- [US]
-- [null]
-- [null]
