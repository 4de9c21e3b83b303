-- The tables are never written again, so their indexes need no room to grow.
ALTER TABLE {nodes} ADD PRIMARY KEY (number) WITH (fillfactor = 100);
-- A hash index, because an id may be longer than a btree row.
CREATE INDEX ON {nodes} USING hash (id);
CREATE INDEX ON {nodes} (graph_build.spelling(label)) WITH (fillfactor = 100);
CREATE INDEX ON {nodes} USING gin (graph_build.spellings(properties -> 'aliases')) WHERE properties -> 'aliases' <> '[]';
CREATE INDEX ON {edges} (source) WITH (fillfactor = 100);
CREATE INDEX ON {edges} (target) WITH (fillfactor = 100);

-- A node all but decides the kind of its edges. Taken as independent, the two would be underestimated together.
CREATE STATISTICS {statistics} (dependencies) ON source, target, kind FROM {edges};
