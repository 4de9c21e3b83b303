CREATE CONSTRAINT graph_build_node IF NOT EXISTS
FOR (n:GraphBuild) REQUIRE (n._collection, n._id) IS UNIQUE
