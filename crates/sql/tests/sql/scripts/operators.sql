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

-- Windows.
SELECT item, window_end, COUNT(*) FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE)
WHERE amount > 0 GROUP BY window_start, window_end, ROLLUP (item);
SELECT MAX(window_time) FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
GROUP BY window_start, window_end;
SELECT SESSION_END(seen, INTERVAL '1' MINUTE) FROM orders GROUP BY UPPER(item), SESSION(seen, INTERVAL '1' MINUTE);

-- Deduplication and Top-N.
SELECT id FROM orders QUALIFY ROW_NUMBER() OVER (PARTITION BY item ORDER BY ts) = 1;
SELECT id FROM orders QUALIFY ROW_NUMBER() OVER (PARTITION BY item ORDER BY seen DESC) = 1;
SELECT id, RANK() OVER (ORDER BY amount) AS r FROM orders QUALIFY r IN (2, 4);
SELECT p.id FROM payments p
LEFT JOIN (SELECT id, ROW_NUMBER() OVER (ORDER BY amount DESC) AS n FROM orders) o ON o.id = p.id AND o.n <= 3;

-- Joins.
SELECT o.id FROM orders o, payments p WHERE o.id = p.id AND p.ts > o.ts AND p.ts - INTERVAL '1' HOUR <= o.ts;
SELECT o.id FROM (SELECT id, CAST(ts AS TIMESTAMP(3)) AS ts FROM orders) o
JOIN payments p ON o.id = p.id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '1' HOUR;
SELECT o.id, c.name FROM orders o JOIN customers FOR SYSTEM_TIME AS OF o.ts AS c ON c.id = o.customer AND c.name <> '';
ALTER TABLE customers MODIFY ts TIMESTAMP(3) METADATA FROM 'timestamp';
SELECT c.name FROM orders o JOIN customers FOR SYSTEM_TIME AS OF o.ts AS c ON c.id = o.customer;
SELECT id, tag, n FROM orders LEFT JOIN UNNEST(tags) WITH ORDINALITY AS t (tag, n) ON TRUE;

-- Subqueries.
SELECT id FROM orders o WHERE amount > (SELECT AVG(paid) FROM payments p WHERE p.id = o.id);
SELECT id FROM orders o WHERE NOT EXISTS (SELECT * FROM payments p WHERE p.id = o.id AND p.paid > o.amount);
SELECT id FROM orders WHERE id NOT IN (SELECT id FROM payments);
SELECT o.id, best.paid FROM orders o, LATERAL (SELECT paid FROM payments p WHERE p.id = o.id ORDER BY paid DESC LIMIT 1) best;

-- Time to live.
SET 'table.exec.state.ttl' = '1 h';
SELECT /*+ STATE_TTL('o' = '1 d') */ COUNT(*) FROM orders o JOIN payments p ON o.id = p.id;
RESET;

-- Sinks.
INSERT INTO customers SELECT customer, MAX(item), MAX(ts) FROM orders GROUP BY customer;
INSERT INTO customers (name, id) SELECT item, MAX(customer) FROM orders GROUP BY item;
INSERT INTO customers SELECT customer, item, ts FROM orders ON CONFLICT DO NOTHING;

-- Batch mode.
SET 'execution.runtime-mode' = 'batch';
SELECT item, COUNT(*) AS n FROM orders GROUP BY item ORDER BY n DESC LIMIT 3;
SELECT name FROM customers WHERE id > 1;
INSERT INTO payments SELECT * FROM payments /*+ OPTIONS('changelog' = 'retract') */;
