-- A second catalog has tables of its own.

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

CREATE CATALOG scratch WITH ('type' = 'generic_in_memory', 'default-database' = 'main');
CREATE VIEW scratch.main.names AS SELECT name FROM customers;
USE CATALOG scratch;

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT name, CURRENT_DATABASE() AS db FROM names;

-- expect append
-- [Ada, main]
-- [Bruno, main]
-- [Chen, main]
-- [Dara, main]
-- [Eli, main]
-- [Farid, main]
-- [Gita, main]
-- [Guest, main]
-- [Hugo, main]
-- [Ines, main]
-- [Jon, main]
-- [Kaya, main]
-- [Lior, main]
-- [Mona, main]
-- [Nils, main]
