UNWIND $rows AS row
MATCH (a:GraphBuild {_collection: $collection, _id: row.source})
MATCH (b:GraphBuild {_collection: $collection, _id: row.target})
MATCH (a)-[r:`{kind}` {_collection: $collection}]->(b)
DELETE r
