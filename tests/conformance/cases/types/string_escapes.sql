-- Strings with C escapes, with another Unicode escape, and over several lines.

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT E'a\\b\u4e2d\x41' AS c_style, U&'!4E2D!!' UESCAPE '!' AS coded, 'one, '
  'two' AS continued;

-- expect append
-- [a\b中A, 中!, one, two]
