"""Measurements of an API graph."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import polars as pl

from graph_build.quality.evidence import MAX_OFFENDERS, Evidence, Measure, Measurement

# With fewer possible pairs than this, a density says nothing.
MIN_PAIRS = 1_000


def edge_density(evidence: Evidence) -> Measurement:
    feeds = evidence.edges["FEEDS"]
    busiest = feeds["target"].value_counts().sort("count", "target", descending=[True, False])["target"]
    labels = evidence.graph.nodes["label"].gather(busiest.head(MAX_OFFENDERS)).to_list()
    return Measurement(feeds.height / max(evidence.graph.findings["cascade"]["left"][0], MIN_PAIRS), labels)


def hub_parameters(evidence: Evidence) -> Measurement:
    return Measurement.count(evidence.nodes("Parameter").filter("hub")["label"])


def unproduced_input_share(evidence: Evidence) -> Measurement:
    findings = evidence.graph.findings
    return Measurement.share(_lines(findings["unproduced_inputs"]), findings["identifier_inputs"].item())


def requirement_cycles(evidence: Evidence) -> Measurement:
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    edges, labels = evidence.edges["REQUIRES"], evidence.graph.nodes["label"]
    ends = edges["source"].to_numpy(), edges["target"].to_numpy()
    _, groups = connected_components(
        sparse.csr_array((np.ones(edges.height), ends), (len(labels),) * 2), connection="strong"
    )
    members = pl.DataFrame({"label": labels, "group": groups}).filter(pl.col("group").is_duplicated())
    return Measurement.count(members.group_by("group").agg(pl.col("label").str.join(" ↔ "))["label"].sort())


def weak_edge_share(evidence: Evidence) -> Measurement:
    feeds = evidence.graph.edges.filter(evidence.is_attached, kind="FEEDS")
    weak = feeds.filter(pl.col("properties").str.json_path_match("$.strength") == "weak").sort(
        "weight", maintain_order=True
    )
    return Measurement.share(evidence.graph.nodes["label"].gather(weak["target"]), feeds.height)


def listed(finding: str, evidence: Evidence) -> Measurement:
    return Measurement.count(_lines(evidence.graph.findings[finding]))


def _lines(table: pl.DataFrame) -> pl.Series:
    return table.select(pl.concat_str(pl.all(), separator=": ")).to_series()


MEASURES: Mapping[str, Measure] = {
    "edge_density": edge_density,
    "hub_parameters": hub_parameters,
    "unproduced_input_share": unproduced_input_share,
    "requirement_cycles": requirement_cycles,
    "weak_edge_share": weak_edge_share,
    **{name: partial(listed, name) for name in ("unresolved_references", "unknown_names")},
}
