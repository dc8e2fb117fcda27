-- INSERT takes a query with WITH.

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

CREATE TABLE printed (name STRING) WITH ('connector' = 'print');

EXECUTE INSERT INTO printed WITH gold AS (SELECT * FROM customers WHERE tier = 'gold') SELECT name FROM gold;

-- expect updating
-- [Ada]
-- [Chen]
-- [Hugo]
-- [Lior]
