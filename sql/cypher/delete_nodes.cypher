// Never DETACH: our relationships are gone by now, so any that is left is a user's.
UNWIND $rows AS id
MATCH (n:GraphBuild {_collection: $collection, _id: id})
WHERE NOT EXISTS { (n)--() }
  AND all(label IN labels(n) WHERE label IN ['GraphBuild', n._kind])
  AND all(key IN keys(n) WHERE key IN ['_collection', '_id', '_kind', '_keys'] + coalesce(n._keys, []))
DELETE n
RETURN id
