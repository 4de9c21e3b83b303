-- Lets a build index its aliases (see queries/index_tables.sql). Without that, an alias or an unknown name costs a
-- scan of every node, as it still does in a build that was loaded earlier.

CREATE FUNCTION graph_build.spellings(names jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT array_agg(graph_build.spelling(name #>> '{}')) FROM jsonb_path_query(names, 'lax $[*]') name
$$;

-- By id, else by label, else by alias, among the nodes that have such an edge.
-- The + 0 keeps the planner from walking the primary key in the hope of an early match.
CREATE OR REPLACE FUNCTION graph_build.find_node(build integer, name text, edge_kind text, near_end text)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    node integer;
BEGIN
    EXECUTE format($query$
        SELECT coalesce(
            (SELECT number FROM graph_build.nodes_%1$s WHERE id = $1),
            (SELECT number FROM graph_build.nodes_%1$s n
             WHERE graph_build.spelling(label) = $2
             ORDER BY (SELECT 1 FROM graph_build.edges_%1$s WHERE %2$I = n.number AND kind = $3 LIMIT 1), number
             LIMIT 1),
            (SELECT min(number + 0) FROM graph_build.nodes_%1$s
             WHERE properties -> 'aliases' <> '[]' AND graph_build.spellings(properties -> 'aliases') @> ARRAY[$2]))
        $query$, build, near_end)
    INTO node USING normalize(name), graph_build.spelling(normalize(name, NFKC)), edge_kind;
    RETURN node;
END $$;
