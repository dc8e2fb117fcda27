-- A repeated group takes whole rounds, and gives back the rows of an unfinished one.
-- beyond Flink: refuses groups in a pattern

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
  MEASURES
    FIRST(login_time) AS started,
    FINAL COUNT(F.*) AS failures,
    COUNT(DISTINCT outcome) AS kinds,
    CLASSIFIER() AS ended_with
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN ((F{1,2} (S | R))+)
  DEFINE
    F AS outcome = 'fail',
    S AS outcome = 'ok',
    R AS outcome = 'reset'
);

-- expect append
-- [ann, 2024-03-15T07:00:10, 2, 2, S]
-- [bob, 2024-03-15T07:00:01, 1, 2, S]
-- [bob, 2024-03-15T07:01:30, 2, 2, S]
-- [cat, 2024-03-15T07:00:40, 2, 2, S]
-- [dan, 2024-03-15T07:00:31, 1, 2, R]
-- [eve, 2024-03-15T07:03:05, 1, 2, S]
