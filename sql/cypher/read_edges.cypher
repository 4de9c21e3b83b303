UNWIND $rows AS id
MATCH (:GraphBuild {_collection: $collection, _id: id})-[r]->(b:GraphBuild)
WHERE r._collection = $collection AND b._collection = $collection
RETURN id, collect([b._id, type(r), r.weight, [key IN coalesce(r._keys, []) | [key, r[key]]]])
