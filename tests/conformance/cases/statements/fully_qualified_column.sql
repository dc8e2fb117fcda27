-- A column may be qualified by its table's full name.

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
SELECT default_catalog.default_database.customers.name, default_database.customers.tier, customers.* FROM customers;

-- expect append
-- [Ada, gold, 101, Ada, DE, gold, null, 500.00]
-- [Bruno, silver, 102, Bruno, BR, silver, 101, 100.00]
-- [Chen, gold, 103, Chen, CN, gold, 101, 99.95]
-- [Dara, bronze, 104, Dara, DE, bronze, 102, 240.00]
-- [Eli, null, 105, Eli, US, null, 103, null]
-- [Farid, silver, 106, Farid, null, silver, null, 50.00]
-- [Gita, bronze, 107, Gita, IN, bronze, 106, 60.00]
-- [Guest, bronze, null, Guest, US, bronze, null, 0.00]
-- [Hugo, gold, 108, Hugo, BR, gold, 150, 1000.00]
-- [Ines, silver, 110, Ines, PT, silver, 104, 75.00]
-- [Jon, bronze, 111, Jon, US, bronze, 104, 20.00]
-- [Kaya, null, 112, Kaya, null, null, 110, null]
-- [Lior, gold, 113, Lior, DE, gold, 113, 300.00]
-- [Mona, silver, 114, Mona, US, silver, 101, 45.00]
-- [Nils, bronze, 115, Nils, SE, bronze, null, 10.00]
