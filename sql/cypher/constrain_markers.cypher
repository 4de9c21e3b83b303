CREATE CONSTRAINT graph_build_mirror IF NOT EXISTS
FOR (m:GraphBuildMirror) REQUIRE m.collection IS UNIQUE
