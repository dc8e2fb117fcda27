-- A cast to text drops the digits that a source kept beyond the precision.

CREATE TABLE times (id INT, ts TIMESTAMP(0)) WITH ('connector' = 'filesystem', 'path' = 'data/val_times.json', 'format' = 'json');

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT id, ts, CAST(ts AS STRING) AS spelt FROM times;

-- expect append
-- [1, 2024-02-29T13:45:30.123, 2024-02-29 13:45:30]
-- [2, 2024-01-31T00:00, 2024-01-31 00:00:00]
-- [3, 2023-12-31T23:59:59.999, 2023-12-31 23:59:59]
-- [4, 2021-01-03T12:00:00.500, 2021-01-03 12:00:00]
-- [5, 1970-01-01T00:00, 1970-01-01 00:00:00]
-- [6, 1969-07-20T20:17:40, 1969-07-20 20:17:40]
-- [7, null, null]
-- [8, 2024-12-30T08:05:09.010, 2024-12-30 08:05:09]
-- [9, 2024-03-31T01:30, 2024-03-31 01:30:00]
