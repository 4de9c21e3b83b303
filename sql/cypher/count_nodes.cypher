MATCH (n:GraphBuild {_collection: $collection})
WHERE n._id IS NOT NULL AND NOT n:GraphBuildRetired
RETURN count(n)
