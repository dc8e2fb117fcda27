-- NOT needs WITHIN to say how long to wait.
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
  ORDER BY login_time
  MEASURES COUNT(*) AS row_count
  PATTERN (F NOT S)
  DEFINE F AS F.outcome = 'fail'
);

-- expect error: WITHIN
