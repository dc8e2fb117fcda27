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

-- Only the fields that are used are decoded, also through a join.
SELECT o.address.geo.lat, p.paid FROM orders o JOIN payments p ON o.id = p.id;
-- Filters pass joins and aggregates.
SELECT * FROM (
  SELECT customer, SUM(paid) FROM orders o LEFT JOIN payments p ON o.id = p.id GROUP BY customer
) WHERE customer > 7;
-- One that can fail stays behind the join that may guard it.
SELECT o.id FROM orders o, payments p WHERE o.id = p.id AND CAST(o.item AS INT) > 1 AND p.paid > 0;
-- A filter on the padded side makes an outer join an inner one.
SELECT o.id FROM orders o FULL JOIN payments p ON o.id = p.id WHERE p.paid > o.amount;
-- An equality in every branch of an OR is a key.
SELECT o.id FROM orders o, payments p WHERE (o.id = p.id AND paid > amount) OR (o.id = p.id AND item = 'a');
-- An expression is not computed twice for the sake of merging.
SELECT u FROM (SELECT UPPER(item) AS u FROM orders) WHERE u <> 'A';
-- What is written twice is computed once, and filters stop at it.
SELECT * FROM (SELECT item, COUNT(*) FROM orders GROUP BY item) WHERE item = 'a'
UNION ALL
SELECT * FROM (SELECT item, COUNT(*) FROM orders GROUP BY item) WHERE item = 'b';
-- Calls that nothing reads are dropped.
SELECT id FROM (SELECT id, SUM(amount) OVER (ORDER BY ts) FROM orders);
SELECT COUNT(*) FROM (SELECT item, MAX(amount) FROM orders GROUP BY item);
-- A retraction repeats the value that its row was given.
SELECT item, COUNT(*), NOW() FROM orders GROUP BY item;
-- So does one whose metadata has changed, but only if that is used.
ALTER TABLE customers SET ('changelog' = 'retract');
ALTER TABLE customers ADD changed TIMESTAMP_LTZ(3) METADATA FROM 'timestamp';
SELECT name, changed FROM customers;
SELECT name FROM customers;
