UNWIND $rows AS row
MATCH (a:GraphBuild {_collection: $collection, _id: row[0]})
UNWIND row[1] AS edge
MATCH (b:GraphBuild {_collection: $collection, _id: edge[0]})
MATCH (a)-[r:`{kind}` {_collection: $collection}]->(b)
SET r.weight = edge[1], r += edge[2]
