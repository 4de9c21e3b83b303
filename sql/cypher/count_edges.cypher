MATCH (a:GraphBuild {_collection: $collection})-[r]->(b:GraphBuild)
WHERE a._id IS NOT NULL AND r._collection = $collection AND b._collection = $collection
RETURN count(r)
