-- A line may hold an array of rows, and a map is printed in the order of Java's hash table.

CREATE TABLE things (
  id INT,
  t MAP<STRING, INT>,
  d DECIMAL(20, 10),
  tm TIME(3)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/io_maps.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT *,
  MAP[id * 20, 1, -id, 2, 70000, 3] AS by_int,
  MAP['AaAa', id, 'BBBB', 2, 'AaBB', 3, 'BBAa', 4] AS by_string,
  MAP[CAST(id AS BIGINT) * 5000000000, 1, 7, 2] AS by_bigint,
  MAP[DATE '2024-02-29', id, DATE '1999-12-03', 2, DATE '2024-01-07', 3] AS by_date,
  MAP[1.25, id, -70.50, 2, 3.00, 3] AS by_decimal,
  MAP[1.5e0, id, 1e10, 2, -0.1e0, 3] AS by_double,
  MAP[TIMESTAMP '2024-02-29 01:02:03', id, TIMESTAMP '2001-01-01 10:00:00', 2] AS by_timestamp
FROM things;

-- expect append
-- [1, {zebra=1, BB=5, Aa=4, apple=2, 茶=6, mango=3}, 1.00E-8, 01:02, {-1=2, 70000=3, 20=1}, {AaAa=1, BBBB=2, AaBB=3, BBAa=4}, {5000000000=1, 7=2}, {2024-02-29=1, 2024-01-07=3, 1999-12-03=2}, {-70.50=2, 1.25=1, 3.00=3}, {-0.1=3, 1.5=1, 1.0E10=2}, {2001-01-01T10:00=2, 2024-02-29T01:02:03=1}]
-- [2, {}, 1.9000000000, 01:02:03.500, {-2=2, 70000=3, 40=1}, {AaAa=2, BBBB=2, AaBB=3, BBAa=4}, {7=2, 10000000000=1}, {2024-02-29=2, 2024-01-07=3, 1999-12-03=2}, {-70.50=2, 1.25=2, 3.00=3}, {-0.1=3, 1.5=2, 1.0E10=2}, {2001-01-01T10:00=2, 2024-02-29T01:02:03=2}]
-- [3, {k=null}, null, null, {70000=3, -3=2, 60=1}, {AaAa=3, BBBB=2, AaBB=3, BBAa=4}, {15000000000=1, 7=2}, {2024-02-29=3, 2024-01-07=3, 1999-12-03=2}, {-70.50=2, 1.25=3, 3.00=3}, {-0.1=3, 1.5=3, 1.0E10=2}, {2001-01-01T10:00=2, 2024-02-29T01:02:03=3}]
-- [4, {colour=1, east=1, 上海=1, size=1, south=1, north=1, utm_medium=1, west=1, campaign=1, device=1, 北京=1, utm_source=1}, null, null, {80=1, 70000=3, -4=2}, {AaAa=4, BBBB=2, AaBB=3, BBAa=4}, {20000000000=1, 7=2}, {2024-02-29=4, 2024-01-07=3, 1999-12-03=2}, {-70.50=2, 1.25=4, 3.00=3}, {-0.1=3, 1.5=4, 1.0E10=2}, {2001-01-01T10:00=2, 2024-02-29T01:02:03=4}]
-- [5, {os=1, 上海=1, south=1, north=1, utm_medium=1, east=1, colour=1, ref=1, size=1, user_id=1, west=1, campaign=1, page=1, lang=1, plan=1, device=1, 北京=1, utm_source=1}, null, null, {70000=3, 100=1, -5=2}, {AaAa=5, BBBB=2, AaBB=3, BBAa=4}, {7=2, 25000000000=1}, {2024-02-29=5, 2024-01-07=3, 1999-12-03=2}, {-70.50=2, 1.25=5, 3.00=3}, {-0.1=3, 1.5=5, 1.0E10=2}, {2001-01-01T10:00=2, 2024-02-29T01:02:03=5}]
