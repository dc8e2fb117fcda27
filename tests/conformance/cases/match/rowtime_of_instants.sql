-- Without an argument, MATCH_ROWTIME is a TIMESTAMP in UTC, and windows over it ignore the zone.

SET 'table.local-time-zone' = 'Asia/Shanghai';

CREATE TABLE meter_usage (
  meter STRING,
  units INT,
  epoch_ms BIGINT,
  used_at AS TO_TIMESTAMP_LTZ(epoch_ms, 3),
  WATERMARK FOR used_at AS used_at - INTERVAL '1' MINUTE
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/ops_usage.csv',
  'format' = 'csv',
  'csv.null-literal' = ''
);

CREATE VIEW drops AS SELECT * FROM meter_usage MATCH_RECOGNIZE (
  PARTITION BY meter ORDER BY used_at
  MEASURES A.units AS units, MATCH_ROWTIME() AS seen
  PATTERN (A B) DEFINE B AS HOUR(B.used_at) < HOUR(A.used_at)
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT window_start, SUM(units) AS units, MAX(CAST(seen AS STRING)) AS latest
FROM TUMBLE(TABLE drops, DESCRIPTOR(seen), INTERVAL '1' DAY) GROUP BY window_start, window_end;

-- expect append
-- [2024-06-01T00:00, 8, 2024-06-01 18:29:59.999]
-- [2024-06-02T00:00, 11, 2024-06-02 16:00:00.001]
-- [2024-06-04T00:00, 14, 2024-06-04 16:00:00.000]
