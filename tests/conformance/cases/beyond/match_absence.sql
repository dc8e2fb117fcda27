-- NOT finds the failures that no success from the same address follows in time.
-- beyond Flink: cannot express absence

CREATE TABLE logins (
  account STRING,
  outcome STRING,
  address STRING,
  login_time TIMESTAMP(3),
  WATERMARK FOR login_time AS login_time - INTERVAL '20' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_logins.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT *
FROM logins
MATCH_RECOGNIZE (
  PARTITION BY account
  ORDER BY login_time
  MEASURES F.login_time AS failed_at, MATCH_ROWTIME() AS overdue_at
  PATTERN (F NOT S) WITHIN INTERVAL '25' SECOND
  DEFINE
    F AS outcome = 'fail',
    S AS outcome = 'ok' AND S.address = F.address
);

-- expect append
-- [ann, 2024-03-15T07:00, 2024-03-15T07:00:24.999]
-- [ann, 2024-03-15T07:00:10, 2024-03-15T07:00:34.999]
-- [bob, 2024-03-15T07:01, 2024-03-15T07:01:24.999]
-- [bob, 2024-03-15T07:01:10, 2024-03-15T07:01:34.999]
-- [bob, 2024-03-15T07:01:20, 2024-03-15T07:01:44.999]
-- [bob, 2024-03-15T07:01:30, 2024-03-15T07:01:54.999]
-- [cat, 2024-03-15T07:00:40, 2024-03-15T07:01:04.999]
-- [cat, 2024-03-15T07:00:50, 2024-03-15T07:01:14.999]
-- [dan, 2024-03-15T07:00:31, 2024-03-15T07:00:55.999]
-- [dan, 2024-03-15T07:04, 2024-03-15T07:04:24.999]
-- [dan, 2024-03-15T07:04:10, 2024-03-15T07:04:34.999]
-- [eve, 2024-03-15T07:03:05, 2024-03-15T07:03:29.999]
