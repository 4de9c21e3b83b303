UNWIND $rows AS row
CREATE (n:GraphBuild:`{kind}` {_collection: $collection, _id: row.id})
SET n += row.properties
