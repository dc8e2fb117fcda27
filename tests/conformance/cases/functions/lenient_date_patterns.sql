-- UNIX_TIMESTAMP and TO_DATE carry fields over and ignore trailing text.

SET 'table.local-time-zone' = 'Europe/Berlin';

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT
  UNIX_TIMESTAMP('2024-02-31 25:00:00') AS carried,
  UNIX_TIMESTAMP('2024-2-3 4:5:6 and more') AS loose,
  UNIX_TIMESTAMP('soon') AS unreadable,
  UNIX_TIMESTAMP('3 march 2024 1:05 pm +0530', 'd MMM yyyy h:mm a Z') AS worded,
  TO_DATE('20240231', 'yyyyMMdd') AS next_month,
  TO_TIMESTAMP_LTZ('2024-02-03 01:02:03.123456', 'yyyy-MM-dd HH:mm:ss.SSSSSS', 'Asia/Shanghai') AS fine;

-- expect append
-- [1709424000, 1706929506, -9223372036854775808, 1709451300, 2024-03-02, 2024-02-02T17:02:03.123456Z]
