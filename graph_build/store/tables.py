"""A build's own tables: writing a graph into them, and reading it back."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl
import psycopg
from psycopg import sql

from graph_build.errors import InputError
from graph_build.graph import EDGES, NODES, Graph
from graph_build.store.database import Database, named_query, scalar

COPY_BATCH_BYTES = 8 << 20
ARTEFACT_PART_BYTES = 16 << 20


def for_build(query: str, build: int) -> sql.Composed:
    """Puts the build's tables in place of {nodes} and {edges}."""
    names = {name: sql.Identifier("graph_build", f"{name}_{build:d}") for name in ("nodes", "edges", "statistics")}
    return sql.SQL(query).format(**names)


def load(database: Database, build: int, graph: Graph) -> None:
    """All or nothing, and safe to repeat. Nobody reads the tables until the build is published."""
    with database.transaction():
        # The row lock keeps retirement away until the tables exist.
        state = scalar(database, "SELECT state FROM graph_build.builds WHERE id = %s FOR NO KEY UPDATE", build)
        if state != "building":
            raise InputError(f"Build {build} is {state}, and is never written again. Start a new build.")
        drop(database, build)
        database.execute("SET LOCAL maintenance_work_mem = '256MB'; SET LOCAL statement_timeout = 0")
        database.execute(for_build(named_query("create_tables"), build))
        _copy_in(database, "{nodes}", build, graph.nodes.select(NODES.names()).with_row_index("number"))
        _copy_in(database, "{edges}", build, graph.edges.select(EDGES.names()))
        database.execute(for_build(named_query("index_tables"), build))
        for name, data in graph.artefacts.items():
            for part, start in enumerate(range(0, len(data) or 1, ARTEFACT_PART_BYTES)):
                piece = memoryview(data)[start : start + ARTEFACT_PART_BYTES]
                database.execute(
                    "INSERT INTO graph_build.artefacts VALUES (%s, %s, %s, %b)", [build, name, part, piece]
                )


def _copy_in(database: Database, table: str, build: int, rows: pl.DataFrame) -> None:
    statement = for_build(f"COPY {table} ({', '.join(rows.columns)}) FROM STDIN (FORMAT csv, FREEZE)", build)
    batch = max(1, int(rows.height * COPY_BATCH_BYTES / max(rows.estimated_size(), 1)))
    with database.cursor() as cursor, cursor.copy(statement) as copy:
        for rows_of_batch in rows.iter_slices(batch):
            buffer = io.BytesIO()
            rows_of_batch.write_csv(buffer, include_header=False)
            copy.write(buffer.getbuffer())


def drop(database: Database, build: int) -> None:
    database.execute(for_build("DROP TABLE IF EXISTS {nodes}, {edges}", build))
    database.execute("DELETE FROM graph_build.artefacts WHERE build = %s", [build])


@contextmanager
def reading(database: Database, build: int) -> Iterator[None]:
    """Keeps a build from being retired while it is read."""
    with database.transaction():
        try:
            database.execute(for_build("LOCK TABLE {nodes}, {edges} IN ACCESS SHARE MODE", build))
        except psycopg.errors.UndefinedTable:
            raise InputError(f"Build {build} holds no graph: it was retired, or never finished.") from None
        yield


def count_rows(database: Database, build: int) -> tuple[int, int]:
    nodes, edges = (scalar(database, for_build(f"SELECT count(*) FROM {t}", build)) for t in ("{nodes}", "{edges}"))
    return nodes, edges


def read_graph(database: Database, build: int) -> Graph:
    with reading(database, build):
        nodes = _copy_out(database, "{nodes}", build, pl.Schema([("number", pl.UInt32()), *NODES.items()]))
        edges = _copy_out(database, "{edges}", build, EDGES)
    return Graph(nodes.sort("number").drop("number"), edges.sort("source", "target", "kind"))


def read_labels(database: Database, build: int, kind: str) -> pl.DataFrame:
    with reading(database, build):
        rows = database.execute(for_build("SELECT id, label FROM {nodes} WHERE kind = %s", build), [kind]).fetchall()
    return pl.DataFrame(rows, {"id": pl.String, "label": pl.String}, orient="row")


def read_artefacts(database: Database, build: int, only: str | None = None) -> dict[str, bytes]:
    parts: dict[str, list[bytes]] = {}
    with reading(database, build):
        query = "SELECT name, data FROM graph_build.artefacts WHERE build = %s AND name = coalesce(%s, name)"
        for name, data in database.execute(f"{query} ORDER BY name, part", [build, only], binary=True):
            parts.setdefault(name, []).append(data)
    return {name: b"".join(pieces) for name, pieces in parts.items()}


def _copy_out(database: Database, table: str, build: int, schema: pl.Schema) -> pl.DataFrame:
    # As text, a boolean is spelt out the way polars reads it.
    columns = ", ".join(f"{name}::text" if dtype == pl.Boolean else name for name, dtype in schema.items())
    statement = for_build(f"COPY (SELECT {columns} FROM {table}) TO STDOUT (FORMAT csv, HEADER)", build)
    buffer = io.BytesIO()
    with database.cursor() as cursor, cursor.copy(statement) as copy:
        buffer.writelines(copy)
    return pl.read_csv(buffer.getvalue(), schema=schema)
