-- PERCENTILE interpolates, takes an array of shares, and skips frequencies below 1.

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
  PERCENTILE(qty, 0.5) AS median,
  PERCENTILE(price, ARRAY[0, 0.25, 1]) AS spread,
  PERCENTILE(id, 0.5, qty) AS weighted
FROM decimals;

-- expect updating
-- [3.5, [-1234.55, -0.625, 9.999999999E7], 7.0]
