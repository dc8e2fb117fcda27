-- A greedy variable keeps every row that it fits, even if that leaves none for the next.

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
  MEASURES A.tick_time AS started, COUNT(B.price) AS middle_rows, LAST(C.volume) AS last_volume
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN (A B+ C) WITHIN INTERVAL '1' MINUTE
  DEFINE
    B AS B.volume < 7,
    C AS C.volume > 3
);

-- expect append
-- [ORB, 2024-03-15T14:00, 1, 8]
-- [ORB, 2024-03-15T14:00:30, 3, 9]
-- [PIX, 2024-03-15T14:02:13, 1, 7]
