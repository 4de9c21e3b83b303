"""How PostgreSQL answers the SQL functions."""

import polars as pl
import pytest

from graph_build.graph import Graph
from graph_build.store import statistics
from graph_build.store.database import scalar
from tests.store.stored import mentions_graph, published


def neighbours(database, name):
    return database.execute("SELECT * FROM graph_build.neighbours('faq', %s)", [name]).fetchall()


@pytest.mark.parametrize(("name", "found"), [("entity:용어001", 3), ("용어 001", 3), ("TERM1", 3), ("없는 말", 0)])
def test_no_name_costs_a_scan_of_the_nodes(database, name, found):
    graph = mentions_graph(10_000, 2)
    aliased = pl.when(kind="Chunk").then(pl.format('{{"aliases": ["{}"]}}', "id")).otherwise("properties")
    number = published(database, Graph(graph.nodes.with_columns(properties=aliased), graph.edges))
    statistics.refresh(database, number)
    read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = %s"
    with database.transaction():
        before = scalar(database, read, f"nodes_{number}")
        assert len(neighbours(database, name)) == found
        assert scalar(database, read, f"nodes_{number}") - before < 20
