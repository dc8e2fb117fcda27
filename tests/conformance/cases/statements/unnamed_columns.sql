-- An expression without an alias is named after its position.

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
SELECT `EXPR$1`, `EXPR$2` FROM (SELECT name, UPPER(name), CAST(customer_id AS STRING) FROM customers);

-- expect append
-- [ADA, 101]
-- [BRUNO, 102]
-- [CHEN, 103]
-- [DARA, 104]
-- [ELI, 105]
-- [FARID, 106]
-- [GITA, 107]
-- [GUEST, null]
-- [HUGO, 108]
-- [INES, 110]
-- [JON, 111]
-- [KAYA, 112]
-- [LIOR, 113]
-- [MONA, 114]
-- [NILS, 115]
