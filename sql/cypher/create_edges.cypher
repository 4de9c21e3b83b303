// These were just found missing, so MERGE's search is spared. _collection tells our relationship from one of the same
// type that a user put between the same nodes.
UNWIND $rows AS row
MATCH (a:GraphBuild {_collection: $collection, _id: row[0]})
UNWIND row[1] AS edge
MATCH (b:GraphBuild {_collection: $collection, _id: edge[0]})
CREATE (a)-[r:`{kind}` {_collection: $collection, weight: edge[1]}]->(b)
SET r += edge[2]
