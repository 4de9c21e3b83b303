"""The few numbers behind the plots, taken while the graph is in memory."""

from typing import Any

import numpy as np
import polars as pl

from graph_build.quality.evidence import Evidence

WEIGHT_BINS = 20
BUSIEST = 12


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
    degrees = sum(evidence.degrees(kind, end) for kind in evidence.edges for end in ("source", "target"))
    _, doublings = np.frexp(np.asarray(degrees)[entities["row"].to_numpy()])
    return [int(count) for count in np.bincount(doublings)]


def _hubs(evidence: Evidence, entities: pl.DataFrame) -> dict[str, Any] | None:
    """Along the main kind of edge that leads to entities, such as MENTIONS: how much of it the busiest ones take."""
    schema = evidence.schema
    inward = [name for name, kind in schema.edges.items() if kind.target == schema.entity and len(evidence.edges[name])]
    if not inward:
        return None
    name = max(inward, key=lambda name: (schema.edges[name].source != schema.entity, evidence.edges[name].height))
    entities = entities.with_columns(edges=evidence.degrees(name, "target")[entities["row"].to_numpy()])
    hubs, source = entities.filter("hub"), schema.edges[name].source
    busiest = entities.filter(pl.col("edges") > 0).top_k(BUSIEST, by=["edges", "row"])
    return {
        "kind": name,
        "source": source,
        "sources": evidence.nodes(source).height,
        "count": hubs.height,
        "share": int(hubs["edges"].sum()) / evidence.edges[name].height,
        "busiest": busiest.sort("edges", "row", descending=True).select("label", "edges", "hub").to_dicts(),
    }
