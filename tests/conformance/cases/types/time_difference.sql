-- The difference of two times is an interval of the unit that follows it.

CREATE TABLE times (
  id INT,
  ts TIMESTAMP(3),
  ts2 TIMESTAMP(3),
  d DATE,
  tm TIME(0),
  n INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_times.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT id, (ts2 - ts) DAY AS elapsed, (ts2 - ts) YEAR TO MONTH AS whole_months, (CAST(ts2 AS DATE) - d) DAY TO SECOND AS whole_days
FROM times WHERE ts2 >= ts;

-- expect append
-- [1, PT8760H, P12M, PT8760H]
-- [2, PT696H, P1M, PT696H]
-- [3, PT0.001S, P0D, PT24H]
-- [5, PT342H30M, P0D, PT336H]
-- [6, PT8759H59M59S, P11M, PT8760H]
