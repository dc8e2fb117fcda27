-- Two slashes start a comment too.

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

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT name // it's the name
FROM customers;

-- expect append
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
