-- CREATE TABLE AS may order the query's columns.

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

CREATE TABLE printed (customer_id, name) WITH ('connector' = 'print') AS SELECT name, customer_id FROM customers;

-- expect updating
-- [101, Ada]
-- [102, Bruno]
-- [103, Chen]
-- [104, Dara]
-- [105, Eli]
-- [106, Farid]
-- [107, Gita]
-- [108, Hugo]
-- [110, Ines]
-- [111, Jon]
-- [112, Kaya]
-- [113, Lior]
-- [114, Mona]
-- [115, Nils]
-- [null, Guest]
