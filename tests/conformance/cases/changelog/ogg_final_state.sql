-- GoldenGate's inserts, updates and deletes leave the table's final rows.

CREATE TABLE stock (
  id INT,
  qty INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/io_stock_ogg.json',
  'format' = 'ogg-json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT * FROM stock;

-- expect updating
-- [1, null]
