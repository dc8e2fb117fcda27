-- JSON paths with slices, descent, filters and length().

CREATE TABLE documents (
  id INT,
  doc STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/val_documents.json',
  'format' = 'json'
);

CREATE TABLE printed WITH ('connector' = 'print') AS
SELECT
  id,
  JSON_QUERY(doc, '$.tags[1:]') AS slice,
  JSON_QUERY(doc, '$..sku') AS descent,
  JSON_QUERY(doc, '$.items[?(@.sku == ''pen'' || @.qty > 100)].sku') AS filtered,
  JSON_VALUE(doc, '$.tags.length()') AS tag_count,
  JSON_VALUE(doc, '$.tags[-1]') AS last_tag,
  doc IS JSON OBJECT AS is_object
FROM documents;

-- expect append
-- [1, ["b"], ["pen","ink"], ["pen"], 2, b, true]
-- [10, null, null, null, null, null, false]
-- [11, null, null, null, null, null, false]
-- [2, [], ["茶"], [], 0, null, true]
-- [3, [null,[2]], [], null, 3, null, true]
-- [4, null, [], null, null, null, true]
-- [5, null, [], null, null, null, true]
-- [6, null, [], null, null, null, false]
-- [7, null, [], null, null, null, false]
-- [8, null, [], null, null, null, false]
-- [9, null, null, null, null, null, false]
