-- Each payment is scored from its user's past ten minutes. Only the alerts are shown.
CREATE TABLE dice (
  tx_id BIGINT,
  someone BIGINT,
  cents INT,
  kind INT,
  -- A hundred payments a second.
  event_time AS CAST(TO_TIMESTAMP_LTZ(1767225600000 + tx_id * 10, 3) AS TIMESTAMP(3)),
  WATERMARK FOR event_time AS event_time - INTERVAL '1' SECOND
) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '1000000000',
  'fields.tx_id.kind' = 'sequence', 'fields.tx_id.start' = '1', 'fields.tx_id.end' = '${events}',
  'fields.someone.min' = '1000', 'fields.someone.max' = '200000',
  'fields.cents.min' = '100', 'fields.cents.max' = '12000',
  'fields.kind.min' = '1', 'fields.kind.max' = '10'
);

-- In every 50,000 payments, one stolen account goes on a spree, and a few others are emptied.
CREATE VIEW payments AS
SELECT tx_id, event_time,
  CASE WHEN is_spree THEN 1 + tx_id / 50000 ELSE someone END AS user_id,
  CASE WHEN is_takeover OR kind = 1 THEN 'transfer' WHEN kind = 2 THEN 'withdrawal' ELSE 'purchase' END AS tx_type,
  CAST(CASE WHEN is_takeover THEN 250000 + 30 * cents WHEN is_spree THEN 15000 + cents ELSE cents END * 0.01
    AS DECIMAL(12, 2)) AS amount,
  CASE WHEN is_takeover THEN 'MT' ELSE 'US' END AS country
FROM (
  SELECT *,
    MOD(tx_id, 50000) BETWEEN 1 AND 120 AND MOD(tx_id, 10) = 0 AS is_spree,
    MOD(tx_id, 20011) = 7 AS is_takeover
  FROM dice
);

CREATE VIEW features AS
SELECT *,
  COUNT(*) OVER recent AS recent_count,
  SUM(amount) OVER recent AS recent_total,
  MAX(amount) OVER recent AS recent_max
FROM payments
WINDOW recent AS (
  PARTITION BY user_id ORDER BY event_time
  RANGE BETWEEN INTERVAL '10' MINUTE PRECEDING AND CURRENT ROW
);

CREATE VIEW decisions AS
SELECT *,
  CASE
    WHEN tx_type = 'transfer' AND amount >= 2000 AND country = 'MT' THEN 'block: risky transfer'
    WHEN recent_count >= 10 AND recent_total >= 150 * recent_count THEN 'review: spree'
    WHEN recent_count >= 2 AND amount >= 500 AND amount = recent_max THEN 'review: new high'
    WHEN score >= 0.5 THEN 'review: score'
    ELSE 'allow'
  END AS decision
FROM (
  SELECT *,
    1 / (1 + EXP(
      9 - 0.3 * LN(recent_count) - 0.4 * LN(1 + recent_total) - 0.5 * LN(1 + amount)
      - CASE WHEN tx_type IN ('transfer', 'withdrawal') THEN 0.8 ELSE 0.0 END
    )) AS score
  FROM features
);

SELECT tx_id, user_id, amount,
  recent_count AS in_10_min, CAST(score AS DECIMAL(3, 2)) AS score, decision
FROM decisions
WHERE decision <> 'allow';
