-- TABLE t is a query.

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
TABLE customers;

-- expect append
-- [101, Ada, DE, gold, null, 500.00]
-- [102, Bruno, BR, silver, 101, 100.00]
-- [103, Chen, CN, gold, 101, 99.95]
-- [104, Dara, DE, bronze, 102, 240.00]
-- [105, Eli, US, null, 103, null]
-- [106, Farid, null, silver, null, 50.00]
-- [107, Gita, IN, bronze, 106, 60.00]
-- [108, Hugo, BR, gold, 150, 1000.00]
-- [110, Ines, PT, silver, 104, 75.00]
-- [111, Jon, US, bronze, 104, 20.00]
-- [112, Kaya, null, null, 110, null]
-- [113, Lior, DE, gold, 113, 300.00]
-- [114, Mona, US, silver, 101, 45.00]
-- [115, Nils, SE, bronze, null, 10.00]
-- [null, Guest, US, bronze, null, 0.00]
