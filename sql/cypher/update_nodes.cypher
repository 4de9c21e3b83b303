// += leaves a user's properties alone, and removes those of ours that are given as null.
UNWIND $rows AS row
MATCH (n:GraphBuild {_collection: $collection, _id: row.id})
SET n += row.properties
SET n:`{kind}`
