-- What SQL users call. Each function reads the pointer once and then names that build's own tables, so a call sees
-- one whole build, and is planned from that build's statistics.

CREATE FUNCTION graph_build.live_build(collection text) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
    build integer := (SELECT c.live_build FROM graph_build.collections c WHERE c.name = normalize(collection));
BEGIN
    IF build IS NULL THEN
        RAISE no_data_found USING MESSAGE = format('collection "%s" has no published build', collection);
    END IF;
    RETURN build;
END $$;

-- Spacing and letter case do not tell names apart. The cut keeps a long question within an index row.
CREATE FUNCTION graph_build.spelling(name text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT left(lower(replace(name, ' ', '') COLLATE "C"), 400) $$;

-- By id, else by label, else by alias, among the nodes that have such an edge.
CREATE FUNCTION graph_build.find_node(build integer, name text, edge_kind text, near_end text) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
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
            (SELECT min(number) FROM graph_build.nodes_%1$s, jsonb_array_elements_text(properties -> 'aliases') alias
             WHERE properties -> 'aliases' <> '[]' AND graph_build.spelling(alias) = $2))
        $query$, build, near_end)
    INTO node USING normalize(name), graph_build.spelling(normalize(name, NFKC)), edge_kind;
    RETURN node;
END $$;

-- The one query behind every function below, as text, so that the statistics stage can EXPLAIN the very same.
-- Its parameters are the node's number, the kind of edge and the cap.
CREATE FUNCTION graph_build.strongest_query(build integer, near_end text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format($query$
        SELECT n.id, n.label, n.hub, n.properties, e.weight
        FROM (SELECT %3$I AS far, weight FROM graph_build.edges_%1$s
              WHERE %2$I = $1 AND kind = $2 ORDER BY weight DESC, %3$I LIMIT $3) e
        JOIN graph_build.nodes_%1$s n ON n.number = e.far
        ORDER BY e.weight DESC, e.far
        $query$, build, near_end, CASE near_end WHEN 'source' THEN 'target' ELSE 'source' END)
$$;

CREATE FUNCTION graph_build.strongest(collection text, node text, edge_kind text, near_end text, per_node integer)
RETURNS TABLE (id text, label text, hub boolean, properties jsonb, weight double precision)
LANGUAGE plpgsql STABLE ROWS 30 AS $$
DECLARE
    build integer := graph_build.live_build(collection);
BEGIN
    RETURN QUERY EXECUTE graph_build.strongest_query(build, near_end)
    USING graph_build.find_node(build, node, edge_kind, near_end), edge_kind, per_node;
END $$;

CREATE FUNCTION graph_build.neighbours(
    collection text, entity text, per_node integer DEFAULT 30, edge_kind text DEFAULT 'CO_OCCURS'
) RETURNS TABLE (id text, label text, weight double precision)
LANGUAGE sql STABLE ROWS 30 AS $$
    SELECT id, label, weight FROM graph_build.strongest(collection, entity, edge_kind, 'source', per_node)
$$;

CREATE FUNCTION graph_build.entity_chunks(collection text, entity text, per_node integer DEFAULT 30)
RETURNS TABLE (id text, document text, question text, text text, weight double precision)
LANGUAGE sql STABLE ROWS 30 AS $$
    SELECT id, properties ->> 'document', properties ->> 'question', properties ->> 'text', weight
    FROM graph_build.strongest(collection, entity, 'MENTIONS', 'target', per_node)
$$;

CREATE FUNCTION graph_build.chunk_entities(collection text, chunk text, per_node integer DEFAULT 12)
RETURNS TABLE (id text, label text, hub boolean, weight double precision)
LANGUAGE sql STABLE ROWS 12 AS $$
    SELECT id, label, hub, weight FROM graph_build.strongest(collection, chunk, 'MENTIONS', 'source', per_node)
$$;
