// Only the properties that we wrote: a user's own may be large, such as embeddings.
UNWIND $rows AS id
MATCH (n:GraphBuild {_collection: $collection, _id: id})
RETURN id, n._kind, n._kind IN labels(n), [key IN coalesce(n._keys, []) | [key, n[key]]]
