-- A sum that does not fit its type fails the job, naming the values.
-- beyond Flink: wraps around to a negative number

CREATE TABLE decimals (
  id INT,
  price DECIMAL(10, 2),
  rate DECIMAL(6, 4),
  qty INT,
  wide DECIMAL(38, 18)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_decimals.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT
  qty + 2147483000 AS total
FROM decimals;

-- expect error: 2147483000
