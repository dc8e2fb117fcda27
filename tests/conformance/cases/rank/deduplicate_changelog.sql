-- Deduplication by processing time over a changelog.

CREATE TABLE accounts (
  account_id INT,
  customer_id INT,
  plan_name STRING,
  balance DECIMAL(10, 2),
  opened_at TIMESTAMP(3),
  PRIMARY KEY (account_id) NOT ENFORCED
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_accounts_debezium.json',
  'format' = 'debezium-json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT account_id, balance FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY account_id ORDER BY PROCTIME() DESC) AS seq FROM accounts) WHERE seq = 1;

-- expect updating
-- [1, 60.00]
-- [10, -4.75]
-- [11, 250.00]
-- [12, 99.99]
-- [2, 140.50]
-- [3, 300.00]
-- [4, 250.00]
-- [5, 15.00]
-- [6, null]
-- [7, 120.00]
-- [9, null]
