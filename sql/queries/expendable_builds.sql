-- The builds of a collection that nobody can need any more.
WITH live AS (
    SELECT b.id, b.replaces
    FROM graph_build.collections c JOIN graph_build.builds b ON b.id = c.live_build
    WHERE c.name = %(collection)s
), ranked AS (
    SELECT id, state, replaces, started_at, row_number() OVER (PARTITION BY state ORDER BY id DESC) AS age
    FROM graph_build.builds
    WHERE collection = %(collection)s AND state <> 'retired'
)
SELECT b.id
FROM ranked b LEFT JOIN live ON true
WHERE b.id IS DISTINCT FROM live.id
  AND b.id IS DISTINCT FROM live.replaces
  AND CASE b.state
        WHEN 'published' THEN b.age > %(keep)s
        WHEN 'failed' THEN to_regclass('graph_build.nodes_' || b.id) IS NOT NULL
        -- The newest blocked build stays, to be looked at or accepted.
        WHEN 'blocked' THEN b.age > 1
        -- It may be running on another machine, unless a later build has overtaken it or days have passed.
        ELSE b.id < live.id OR b.started_at < now() - interval '2 days'
      END
ORDER BY b.id
