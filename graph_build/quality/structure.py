"""Measurements that hold for every kind of graph: is it well formed, and is all of it stored?"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from graph_build.kind import REPEAT
from graph_build.quality.evidence import MAX_OFFENDERS, Evidence, Measure, Measurement

# Equal evidence rightly gives equal weights. So a kind of edge is only expected to vary once it has this many
# edges, and both its ends this many different degrees. That leaves out kinds with an edge or two a node, such as
# IS_A, among which nothing is ever chosen by weight.
MIN_EDGES_TO_VARY = 50
MIN_DEGREES_TO_VARY = 5


def documents(evidence: Evidence) -> Measurement:
    return Measurement(evidence.nodes(evidence.schema.document).height)


def rejected_row_share(evidence: Evidence) -> Measurement:
    lost = evidence.rejects.filter(pl.col("reason") != REPEAT)
    rows = lost.select(pl.concat_str("place", "reason", separator=": ", ignore_nulls=True)).to_series()
    return Measurement.share(rows, len(rows) + evidence.nodes(evidence.schema.document).height)


def stored_row_difference(evidence: Evidence) -> Measurement:
    tables = [
        ("nodes", evidence.stored_nodes, evidence.graph.nodes.height),
        ("edges", evidence.stored_edges, evidence.graph.edges.height),
    ]
    offenders = [f"{table}: {stored} stored, {built} built" for table, stored, built in tables if stored != built]
    return Measurement(sum(abs(stored - built) for _, stored, built in tables), offenders)


def plan_error(evidence: Evidence) -> Measurement:
    if not evidence.plans:
        return Measurement(None, ["no query plan was checked"])
    plans = sorted(evidence.plans, key=lambda plan: -plan.error)
    offenders = [f"{plan.query}: {plan.estimated:.0f} rows estimated, {plan.actual:.0f} found" for plan in plans]
    return Measurement(plans[0].error, offenders)


def duplicate_nodes(evidence: Evidence) -> Measurement:
    ids = evidence.graph.nodes["id"]
    return Measurement.count(ids.filter(~ids.is_first_distinct()))


def orphan_nodes(evidence: Evidence) -> Measurement:
    degrees = np.zeros(evidence.graph.nodes.height, np.intp)
    for kind in evidence.edges:
        degrees += evidence.degrees(kind, "source") + evidence.degrees(kind, "target")
    # A document can stand alone, as a skill that needs no other does.
    alone = evidence.graph.nodes.filter(pl.Series(degrees == 0), pl.col("kind") != evidence.schema.document)
    return Measurement.count(alone["id"])


def dangling_edges(evidence: Evidence) -> Measurement:
    return _count_edges(evidence, evidence.graph.edges.filter(~evidence.is_attached))


def misplaced_edges(evidence: Evidence) -> Measurement:
    kinds = evidence.graph.nodes["kind"]
    misplaced = [evidence.graph.edges.drop("properties").clear()]
    for name, edges in evidence.edges.items():
        if declared := evidence.schema.edges.get(name):
            sources, targets = kinds == declared.source, kinds == declared.target
            edges = edges.filter(~(sources.gather(edges["source"]) & targets.gather(edges["target"])))
        misplaced.append(edges.select("source", "target", pl.lit(name).alias("kind"), "weight"))
    return _count_edges(evidence, pl.concat(misplaced))


def invalid_weights(evidence: Evidence) -> Measurement:
    valid = pl.col("weight").is_between(0, 1, closed="right").fill_null(False)
    return _count_edges(evidence, evidence.graph.edges.filter(~valid))


def equal_weight_share(evidence: Evidence) -> Measurement:
    shares = []
    for name, kind in evidence.schema.edges.items():
        weights = evidence.edges[name]["weight"]
        if not kind.weighted or kind.target != evidence.schema.entity or len(weights) < MIN_EDGES_TO_VARY:
            continue
        variety = min(np.count_nonzero(np.bincount(evidence.degrees(name, end))[1:]) for end in ("source", "target"))
        if variety >= MIN_DEGREES_TO_VARY:
            weight, count = weights.value_counts().top_k(1, by=["count", "weight"]).row(0)
            shares.append((count / len(weights), f"{name}: {count} of {len(weights)} edges weigh {weight}"))
    share, offender = max(shares, default=(0, ""))
    return Measurement(share, [offender])


def _count_edges(evidence: Evidence, edges: pl.DataFrame) -> Measurement:
    ids = evidence.graph.nodes["id"]

    def name(row: int | None) -> str:
        return ids[row] if row is not None and row < len(ids) else f"missing node {row}"

    examples = edges.select("source", "target", "kind", "weight").head(MAX_OFFENDERS).iter_rows()
    offenders = [
        f"{kind} from {name(source)} to {name(target)} ({weight})" for source, target, kind, weight in examples
    ]
    return Measurement(edges.height, offenders)


MEASURES: Mapping[str, Measure] = {
    "documents": documents,
    "rejected_row_share": rejected_row_share,
    "stored_row_difference": stored_row_difference,
    "plan_error": plan_error,
    "duplicate_nodes": duplicate_nodes,
    "orphan_nodes": orphan_nodes,
    "dangling_edges": dangling_edges,
    "misplaced_edges": misplaced_edges,
    "invalid_weights": invalid_weights,
    "equal_weight_share": equal_weight_share,
}
