-- A chunk of Korean text is just over the size at which PostgreSQL would stop to compress each row.
CREATE TABLE {nodes} (
    number     integer NOT NULL,
    id         text COLLATE "C" NOT NULL,
    kind       text COLLATE "C" NOT NULL,
    label      text NOT NULL,
    hub        boolean NOT NULL,
    properties jsonb NOT NULL
) WITH (toast_tuple_target = 8160);

CREATE TABLE {edges} (
    source     integer NOT NULL,
    target     integer NOT NULL,
    weight     double precision,
    kind       text COLLATE "C" NOT NULL,
    properties jsonb
);
