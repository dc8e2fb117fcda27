-- INSERT may list columns in any order; the others are NULL.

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

CREATE TABLE printed (id INT, note STRING, twice AS id * 2, name STRING) WITH ('connector' = 'print');

INSERT INTO printed (name, id) SELECT name, customer_id FROM customers;

-- expect updating
-- [101, null, Ada]
-- [102, null, Bruno]
-- [103, null, Chen]
-- [104, null, Dara]
-- [105, null, Eli]
-- [106, null, Farid]
-- [107, null, Gita]
-- [108, null, Hugo]
-- [110, null, Ines]
-- [111, null, Jon]
-- [112, null, Kaya]
-- [113, null, Lior]
-- [114, null, Mona]
-- [115, null, Nils]
-- [null, null, Guest]
