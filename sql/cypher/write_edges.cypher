// _collection tells our relationship from one of the same type that a user put between the same nodes.
UNWIND $rows AS row
MATCH (a:GraphBuild {_collection: $collection, _id: row.source})
MATCH (b:GraphBuild {_collection: $collection, _id: row.target})
MERGE (a)-[r:`{kind}` {_collection: $collection}]->(b)
SET r += row.properties
