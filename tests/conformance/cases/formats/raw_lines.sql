-- In the raw format every line is a row, also a blank one, and its ending is not part of it.

CREATE TABLE log_lines (
  line STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/io_lines.txt',
  'format' = 'raw'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT line, CHAR_LENGTH(line) AS line_length FROM log_lines;

-- expect append
-- [  indented, "quoted" , 21]
-- [, 0]
-- [GET /a 200, 10]
-- [茶, 1]
