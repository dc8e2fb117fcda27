-- Shows the decisions that are not to allow, as they are committed.

CREATE TABLE decisions (
  user_id BIGINT,
  event_time TIMESTAMP(3),
  recent_total DECIMAL(12, 2),
  decision STRING
) WITH (
  'connector' = 'kafka',
  'topic' = 'decisions',
  'properties.bootstrap.servers' = 'localhost:9092',
  'scan.startup.mode' = 'latest-offset',
  'format' = 'json'
);

SELECT * FROM decisions WHERE decision <> 'allow';
