-- CREATE TABLE AS may add columns, which come first, and change types.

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

CREATE TABLE printed (note STRING, customer_id BIGINT, loud AS UPPER(name)) WITH ('connector' = 'print') AS SELECT name, customer_id FROM customers;

-- expect updating
-- [null, Ada, 101]
-- [null, Bruno, 102]
-- [null, Chen, 103]
-- [null, Dara, 104]
-- [null, Eli, 105]
-- [null, Farid, 106]
-- [null, Gita, 107]
-- [null, Guest, null]
-- [null, Hugo, 108]
-- [null, Ines, 110]
-- [null, Jon, 111]
-- [null, Kaya, 112]
-- [null, Lior, 113]
-- [null, Mona, 114]
-- [null, Nils, 115]
