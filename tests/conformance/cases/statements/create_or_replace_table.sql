-- CREATE OR REPLACE TABLE replaces a table.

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

CREATE TABLE printed (x INT) WITH ('connector' = 'blackhole');

CREATE OR REPLACE TABLE printed WITH ('connector' = 'print') AS SELECT name FROM customers;

-- expect updating
-- [Ada]
-- [Bruno]
-- [Chen]
-- [Dara]
-- [Eli]
-- [Farid]
-- [Gita]
-- [Guest]
-- [Hugo]
-- [Ines]
-- [Jon]
-- [Kaya]
-- [Lior]
-- [Mona]
-- [Nils]
