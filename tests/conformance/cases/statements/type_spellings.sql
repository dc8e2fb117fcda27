-- Every spelling of a type is read.

CREATE TABLE printed (a INTEGER NULL, b DOUBLE PRECISION, c DEC(4), d TIMESTAMP(1) WITHOUT TIME ZONE, e INT ARRAY, f ROW(x INT 'first', y CHARACTER VARYING(3)), g VARCHAR, h MAP<INT, ARRAY<STRING NOT NULL>>) WITH ('connector' = 'print');

INSERT INTO printed SELECT 1, 2, 3, TIMESTAMP '2024-01-01 10:00:00.25', ARRAY[1], ROW(1, 'a'), 'text', MAP[1, ARRAY['a']];

-- expect updating
-- [1, 2.0, 3, 2024-01-01T10:00:00.200, [1], +I[1, a], text, {1=[a]}]
