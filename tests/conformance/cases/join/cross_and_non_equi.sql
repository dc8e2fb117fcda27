-- A join needs no equality.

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
SELECT a.name, b.name AS richer FROM customers a LEFT JOIN customers b ON a.credit_limit * 3 < b.credit_limit;

-- expect updating
-- [Ada, null]
-- [Bruno, Ada]
-- [Bruno, Hugo]
-- [Chen, Ada]
-- [Chen, Hugo]
-- [Chen, Lior]
-- [Dara, Hugo]
-- [Eli, null]
-- [Farid, Ada]
-- [Farid, Dara]
-- [Farid, Hugo]
-- [Farid, Lior]
-- [Gita, Ada]
-- [Gita, Dara]
-- [Gita, Hugo]
-- [Gita, Lior]
-- [Guest, Ada]
-- [Guest, Bruno]
-- [Guest, Chen]
-- [Guest, Dara]
-- [Guest, Farid]
-- [Guest, Gita]
-- [Guest, Hugo]
-- [Guest, Ines]
-- [Guest, Jon]
-- [Guest, Lior]
-- [Guest, Mona]
-- [Guest, Nils]
-- [Hugo, null]
-- [Ines, Ada]
-- [Ines, Dara]
-- [Ines, Hugo]
-- [Ines, Lior]
-- [Jon, Ada]
-- [Jon, Bruno]
-- [Jon, Chen]
-- [Jon, Dara]
-- [Jon, Hugo]
-- [Jon, Ines]
-- [Jon, Lior]
-- [Kaya, null]
-- [Lior, Hugo]
-- [Mona, Ada]
-- [Mona, Dara]
-- [Mona, Hugo]
-- [Mona, Lior]
-- [Nils, Ada]
-- [Nils, Bruno]
-- [Nils, Chen]
-- [Nils, Dara]
-- [Nils, Farid]
-- [Nils, Gita]
-- [Nils, Hugo]
-- [Nils, Ines]
-- [Nils, Lior]
-- [Nils, Mona]
