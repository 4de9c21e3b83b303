"""Measurements of an API graph."""

from collections.abc import Mapping
from functools import partial

import polars as pl

from graph_build.quality.evidence import MAX_OFFENDERS, Evidence, Measure, Measurement
from graph_build.search.order import cycles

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
    labels = evidence.graph.nodes["label"]
    groups = cycles(evidence.edges["REQUIRES"].select("source", "target").rows(), len(labels))
    return Measurement.count(pl.Series(sorted(" ↔ ".join(labels.gather(rows)) for rows in groups), dtype=pl.String))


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
