-- A scalar subquery may be tied to the outer row by an inequality.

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
SELECT name, (SELECT COUNT(*) FROM customers o WHERE o.credit_limit > c.credit_limit) AS richer FROM customers c
WHERE credit_limit IS NOT NULL;

-- expect updating
-- [Ada, 1]
-- [Bruno, 4]
-- [Chen, 5]
-- [Dara, 3]
-- [Farid, 8]
-- [Gita, 7]
-- [Guest, 12]
-- [Hugo, 0]
-- [Ines, 6]
-- [Jon, 10]
-- [Lior, 2]
-- [Mona, 9]
-- [Nils, 11]
