import math
from dataclasses import replace

import polars as pl
import pytest

from graph_build.faq.schema import SCHEMA
from graph_build.graph import EDGES, NODES, Graph
from graph_build.kind import REJECTS
from graph_build.pipeline.diff import OUTLINE, with_outline
from graph_build.quality.evidence import Evidence
from graph_build.report.shape import measure_shape
from tests.store.graphs import FAQ


def shape_of(graph):
    return measure_shape(Evidence(graph, SCHEMA, REJECTS.to_frame(), [], 0, 0))


def test_the_plots_count_what_the_graph_holds():
    shape = shape_of(FAQ)
    filled = {row["kind"]: [at for at, count in enumerate(row["edges"]) if count] for row in shape["weights"]}
    assert filled == {"MENTIONS": [0, 4], "CO_OCCURS": [9]}
    assert shape["degrees"] == [0, 0, 2]
    busiest = [{"label": "금리", "hub": False, "share": 1}, {"label": "대출", "hub": True, "share": 1}]
    assert shape["hubs"] == {"source": "Chunk", "count": 1, "share": 0.5, "busiest": busiest}


@pytest.mark.parametrize(
    "damage", [{"weight": math.nan}, {"weight": -7.0}, {"weight": None}, {"target": 99}, {"target": None}]
)
def test_a_damaged_graph_reaches_the_audit(damage):
    graph = replace(FAQ, edges=FAQ.edges.with_columns(**damage).cast(EDGES))
    assert sum(shape_of(graph)["degrees"]) == 2
    assert pl.read_parquet(with_outline(graph, SCHEMA).artefacts[OUTLINE]).height == 3


def test_an_empty_graph_has_nothing_to_plot():
    empty = with_outline(Graph(NODES.to_frame(), EDGES.to_frame()), SCHEMA)
    assert shape_of(empty) == {"weights": [], "degrees": [], "hubs": None}
