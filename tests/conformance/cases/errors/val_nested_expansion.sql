-- Forms that repeat an operand cannot be nested into an enormous expression.
-- beyond Flink: has no limit

CREATE TABLE strings (
  id INT,
  s STRING,
  t STRING,
  n INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_strings.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT
  NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(NULLIF(
    n, 1), 1), 1), 1), 1), 1), 1), 1), 1), 1)
    , 1), 1), 1), 1), 1), 1), 1), 1), 1), 1)
    AS chosen
FROM strings;

-- expect error: limit
