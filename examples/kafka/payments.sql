-- Makes up a thousand payments a second, for velocity.sql to score.

CREATE TABLE dice (
  tx_id BIGINT,
  user_id BIGINT,
  merchant INT,
  cents INT,
  roll INT,
  event_time TIMESTAMP(3)
) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '1000',
  'fields.tx_id.min' = '0',
  'fields.user_id.min' = '1',
  'fields.user_id.max' = '50000',
  'fields.merchant.min' = '1',
  'fields.merchant.max' = '500',
  'fields.cents.min' = '100',
  'fields.cents.max' = '20000',
  'fields.roll.min' = '1',
  'fields.roll.max' = '100'
);

CREATE TABLE payments WITH (
  'connector' = 'kafka',
  'topic' = 'payments',
  'properties.bootstrap.servers' = 'localhost:9092',
  'key.format' = 'json',
  'key.fields' = 'user_id',
  'value.format' = 'json'
) AS
SELECT tx_id, user_id,
  'c-' || CAST(user_id AS STRING) AS card_id,
  'm-' || CAST(merchant AS STRING) AS merchant_id,
  CASE WHEN roll <= 5 THEN 'transfer' ELSE 'purchase' END AS tx_type,
  CAST(cents * CASE WHEN roll <= 2 THEN 0.25 ELSE 0.01 END AS DECIMAL(12, 2)) AS amount,
  'EUR' AS currency,
  CASE WHEN roll = 1 THEN 'MT' ELSE 'DE' END AS country,
  'd-' || CAST(user_id AS STRING) AS device_id,
  '10.0.0.' || CAST(roll AS STRING) AS ip,
  event_time
FROM dice;
