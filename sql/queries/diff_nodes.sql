-- Each document and entity of a build. A document's digest covers the parts that it has, such as its chunks.
SELECT n.id, n.label, n.hub, n.kind = %(document)s,
       CASE WHEN n.kind = %(document)s THEN md5(n.label || n.properties::text || coalesce((
           SELECT string_agg(md5(part.properties::text), '' ORDER BY part.number)
           FROM {edges} e JOIN {nodes} part ON part.number = e.target
           WHERE e.source = n.number AND starts_with(e.kind, 'HAS_')), '')) END
FROM {nodes} n
WHERE n.kind IN (%(document)s, %(entity)s)
ORDER BY n.number
