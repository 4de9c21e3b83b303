"""The few numbers behind the plots, taken while the graph is in memory."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from graph_build.quality.evidence import Evidence

WEIGHT_BINS = 20
BUSIEST = 12

Counts = npt.NDArray[np.intp]


def measure_shape(evidence: Evidence) -> dict[str, Any]:
    entities = evidence.nodes(evidence.schema.entity)
    return {"weights": _weights(evidence), "degrees": _degrees(evidence, entities), "hubs": _hubs(evidence, entities)}


def _weights(evidence: Evidence) -> list[dict[str, Any]]:
    """For each weighted kind of edge, the commonest first: its edges in equal steps of weight, closed on the right."""
    histograms = []
    for name, kind in sorted(evidence.schema.edges.items(), key=lambda item: -evidence.edges[item[0]].height):
        if kind.weighted and (weights := evidence.edges[name]["weight"]).len():
            bins = (weights * WEIGHT_BINS).ceil().clip(1, WEIGHT_BINS).cast(pl.UInt8, strict=False).drop_nulls()
            counts = np.bincount(bins.to_numpy(), minlength=WEIGHT_BINS + 1)
            histograms.append({"kind": name, "edges": counts[1:].tolist()})
    return histograms


def _degrees(evidence: Evidence, entities: pl.DataFrame) -> list[int]:
    """The entities with no edge, with 1, with 2 or 3, with 4 to 7, and so on."""
    _, doublings = np.frexp(_count_edges(evidence, entities, evidence.edges, ["source", "target"]))
    return [int(count) for count in np.bincount(doublings)]


def _hubs(evidence: Evidence, entities: pl.DataFrame) -> dict[str, Any] | None:
    """What the busiest entities take: of edges such as MENTIONS if there are any, else of those among entities."""
    entity = evidence.schema.entity
    kinds = {name: kind for name, kind in evidence.schema.edges.items() if kind.weighted and kind.target == entity}
    inward = [name for name, kind in kinds.items() if kind.source != entity][:1]
    names, ends = (inward, ["target"]) if inward else (list(kinds), ["source", "target"])
    if not (total := sum(evidence.edges[name].height for name in names)):
        return None
    entities = entities.with_columns(edges=_count_edges(evidence, entities, names, ends))
    hubs, source = entities.filter("hub"), kinds[inward[0]].source if inward else None
    busiest = entities.filter(pl.col("edges") > 0).top_k(BUSIEST, by=["edges", "row"], reverse=[False, True])
    share = pl.col("edges") / max(evidence.nodes(source).height if source else total, 1)
    return {
        "source": source,
        "count": hubs.height,
        "share": int(hubs["edges"].sum()) / (total * len(ends)),
        "busiest": busiest.sort(-pl.col("edges"), "row").select("label", "hub", share=share).to_dicts(),
    }


def _count_edges(evidence: Evidence, nodes: pl.DataFrame, kinds: Iterable[str], ends: Sequence[str]) -> Counts:
    counts = np.zeros(evidence.graph.nodes.height, np.intp)
    for kind, end in product(kinds, ends):
        counts += evidence.degrees(kind, end)
    return np.take(counts, nodes["row"].to_numpy())
