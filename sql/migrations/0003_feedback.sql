-- Feedback belongs to a collection and not to a build, so it outlives rebuilds and retention.
CREATE TABLE graph_build.feedback (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    collection  text NOT NULL REFERENCES graph_build.collections,
    -- A collection that is rebuilt as another kind of graph has no use for it.
    kind        text NOT NULL,
    -- Hit ids, in the order in which they were used.
    used        text[] NOT NULL,
    worked      boolean NOT NULL,
    recorded_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON graph_build.feedback (collection, kind);
