-- Text of different lengths is not padded by UNION.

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
SELECT '[' || label || ']' AS shown FROM (SELECT 'a' AS label FROM customers UNION SELECT 'long' FROM customers UNION SELECT CAST(NULL AS CHAR(2)));

-- expect updating
-- [[a]]
-- [[long]]
-- [null]
