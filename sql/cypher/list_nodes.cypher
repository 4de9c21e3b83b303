// The index has two properties, and serves only a query that asks about both.
MATCH (n:GraphBuild {_collection: $collection})
WHERE n._id IS NOT NULL
RETURN n._id
