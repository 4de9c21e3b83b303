MATCH (m:GraphBuildMirror {collection: $collection})
RETURN m.build, m.fingerprint, m.complete, m.nodes, m.edges
