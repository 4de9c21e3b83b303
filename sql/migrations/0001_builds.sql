-- A build's nodes and edges live in two tables of its own, nodes_<id> and edges_<id> (see queries/create_tables.sql).
-- They have their own planner statistics, are never written again, and are retired by a DROP.

CREATE TABLE graph_build.builds (
    id              integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    collection      text NOT NULL,
    kind            text NOT NULL,
    fingerprint     text NOT NULL,
    state           text NOT NULL DEFAULT 'building'
                    CHECK (state IN ('building', 'blocked', 'passed', 'published', 'retired', 'failed')),
    -- The build that was live when this one began: what it is audited against, and what a rollback returns to.
    replaces        integer REFERENCES graph_build.builds,
    started_at      timestamptz NOT NULL DEFAULT now(),
    published_at    timestamptz,
    accepted_reason text,
    settings        jsonb NOT NULL,
    counts          jsonb NOT NULL DEFAULT '{}',
    seconds         jsonb NOT NULL DEFAULT '{}',
    checks          jsonb NOT NULL DEFAULT '[]',
    plans           jsonb NOT NULL DEFAULT '[]',
    findings        jsonb NOT NULL DEFAULT '{}'
);
CREATE INDEX ON graph_build.builds (collection, id);

CREATE TABLE graph_build.collections (
    name         text PRIMARY KEY,
    live_build   integer REFERENCES graph_build.builds,
    -- The last run that published a build, or found the input unchanged.
    last_good_at timestamptz
);

-- In parts, because a value holds at most 1 GB.
CREATE TABLE graph_build.artefacts (
    build integer NOT NULL REFERENCES graph_build.builds,
    name  text NOT NULL,
    part  integer NOT NULL,
    data  bytea NOT NULL,
    PRIMARY KEY (build, name, part)
);
ALTER TABLE graph_build.artefacts ALTER data SET STORAGE EXTERNAL;
