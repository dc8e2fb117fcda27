-- A term that would fail is not evaluated on the rows of other variables.

CREATE TABLE ticks (
  symbol STRING,
  price INT,
  volume INT,
  tick_time TIMESTAMP(3),
  WATERMARK FOR tick_time AS tick_time - INTERVAL '20' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_ticks.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT *
FROM ticks
MATCH_RECOGNIZE (
  PARTITION BY symbol
  ORDER BY tick_time
  MEASURES FIRST(A.tick_time) AS started, SUM(A.price / (A.volume - 1)) AS total
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN (A{2} B)
  DEFINE
    A AS A.volume > 1,
    B AS B.price / (A.volume - 1) < 20
);

-- expect append
-- [ORB, 2024-03-15T14:00, 14]
-- [ORB, 2024-03-15T14:00:30, 21]
-- [ORB, 2024-03-15T14:01, 8]
-- [ORB, 2024-03-15T14:01:30, 14]
-- [PIX, 2024-03-15T14:00:23, 66]
-- [PIX, 2024-03-15T14:00:53, 39]
-- [QUO, 2024-03-15T14:00:46, 6]
