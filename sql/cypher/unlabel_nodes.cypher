UNWIND $rows AS id
MATCH (n:GraphBuild {_collection: $collection, _id: id})
REMOVE n:`{kind}`
