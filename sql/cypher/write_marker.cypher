MERGE (m:GraphBuildMirror {collection: $collection})
SET m += $marker, m.updated_at = datetime()
