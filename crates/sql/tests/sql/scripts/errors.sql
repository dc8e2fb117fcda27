CREATE TABLE orders (
  id INT, customer INT, item STRING, amount DECIMAL(10, 2), tags ARRAY<STRING>,
  address ROW<city STRING, geo ROW<lat DOUBLE, lon DOUBLE>>,
  ts TIMESTAMP(3), seen AS PROCTIME(), WATERMARK FOR ts AS ts
) WITH ('connector' = 'x');
CREATE TABLE payments (id INT, paid DECIMAL(10, 2), ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
WITH ('connector' = 'x');
CREATE TABLE customers (
  id INT PRIMARY KEY NOT ENFORCED, name STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts
) WITH ('connector' = 'x', 'changelog' = 'upsert');

SELECT id, order FROM orders;
SELECT id FROM orders WHERE item = "pen";
SELECT id，item FROM orders;
SELECT CASE WHEN id > 1 THEN 'a' ELSE 'b' FROM orders;
SELEC 1;
SELECT id FROM orders
INSERT INTO payments VALUES (1);
CREATE TABLE t (a STRNG);
CREATE TABLE t (a INT, PRIMARY KEY (a));
CREATE TABLE t (a TIMESTAMP, WATERMARK FOR a AS a);
CREATE TABLE t (a INT) WITH ('password' 'hunter2');
CREATE FUNCTION f AS 'com.example.F';
SELECT 'é', amont FROM orders;
SELECT x.id FROM orders o;
SELECT id FROM orders, payments;
SELECT * FROM oders;
SELECT item, id FROM orders GROUP BY item;
SELECT id FROM orders WHERE COUNT(*) > 1;
SELECT id FROM orders WHERE ROW_NUMBER() OVER (ORDER BY ts) = 1;
SELECT id FROM orders ORDER BY amount;
SELECT CURRENT_WATERMARK(ts + INTERVAL '1' DAY) FROM orders;
SELECT id FROM orders UNION SELECT ts FROM payments;
SELECT (SELECT id, paid FROM payments);
SELECT * FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MONTH);
SELECT * FROM TUMBLE(TABLE orders, DESCRIPTOR(id), INTERVAL '1' DAY);
SELECT * FROM orders o JOIN customers FOR SYSTEM_TIME AS OF o.seen c ON c.id = o.customer;
SELECT /*+ STATE_TTL('order' = '1 d') */ COUNT(*) FROM orders;
INSERT INTO payments SELECT id, SUM(amount), MAX(ts) FROM orders GROUP BY id;
INSERT INTO payments SELECT id, item, ts FROM orders;
INSERT INTO payments SELECT amount, amount, ts FROM orders;
SET 'table.exec.emit.late-fire.enabled' = 'true';
SET table.exec.state.ttl = soon;
SELECT 'never closed;
