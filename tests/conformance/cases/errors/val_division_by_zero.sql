-- An exact division by zero fails the job.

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
  qty / price AS share
FROM decimals;

-- expect error: zero
