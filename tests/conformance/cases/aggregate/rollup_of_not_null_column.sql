-- A NOT NULL column is NULL in the total row.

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
SELECT account_id, account_id IS NULL AS is_total, COALESCE(account_id, -1) AS shown, SUM(account_id) AS ids FROM accounts GROUP BY ROLLUP (account_id);

-- expect updating
-- [1, false, 1, 1]
-- [10, false, 10, 10]
-- [11, false, 11, 11]
-- [12, false, 12, 12]
-- [2, false, 2, 2]
-- [3, false, 3, 3]
-- [4, false, 4, 4]
-- [5, false, 5, 5]
-- [6, false, 6, 6]
-- [7, false, 7, 7]
-- [9, false, 9, 9]
-- [null, true, -1, 70]
