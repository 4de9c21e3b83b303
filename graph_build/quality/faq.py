"""Measurements of an FAQ graph."""

from collections.abc import Mapping
from functools import partial

import polars as pl

from graph_build.quality.evidence import MAX_OFFENDERS, Evidence, Measure, Measurement, defects
from graph_build.quality.fragments import is_fragment

DEFECTS = ("title_mismatch", "duplicate", "conflicting_answers", "empty_answer", "personal_number")


def chunks(evidence: Evidence) -> Measurement:
    return Measurement(evidence.nodes("Chunk").height)


def entities(evidence: Evidence) -> Measurement:
    return Measurement(evidence.nodes("Entity").height)


def documents_without_chunks(evidence: Evidence) -> Measurement:
    documents = _with_degree(evidence, "Document", "HAS_CHUNK", "source")
    return Measurement.count(documents.filter(degree=0)["id"])


def chunks_without_entities(evidence: Evidence) -> Measurement:
    chunks = _with_degree(evidence, "Chunk", "MENTIONS", "source")
    return Measurement.share(chunks.filter(degree=0)["id"], chunks.height)


def hub_entity_share(evidence: Evidence) -> Measurement:
    entities = _entities(evidence)
    return Measurement.share(_commonest(entities.filter("hub")), entities.height)


def hub_mention_share(evidence: Evidence) -> Measurement:
    hubs, mentions = _entities(evidence).filter("hub"), evidence.edges["MENTIONS"].height
    return Measurement(int(hubs["degree"].sum()) / max(mentions, 1), list(_commonest(hubs)[:MAX_OFFENDERS]), mentions)


def fragment_rate(evidence: Evidence) -> Measurement:
    entities = _entities(evidence)
    return Measurement.share(_commonest(entities.filter(is_fragment(entities["label"]))), entities.height)


def _with_degree(evidence: Evidence, kind: str, edge: str, end: str) -> pl.DataFrame:
    nodes = evidence.nodes(kind)
    return nodes.with_columns(degree=evidence.degrees(edge, end)[nodes["row"].to_numpy()])


def _entities(evidence: Evidence) -> pl.DataFrame:
    return _with_degree(evidence, "Entity", "MENTIONS", "target")


def _commonest(entities: pl.DataFrame) -> pl.Series:
    return entities.sort("degree", descending=True, maintain_order=True)["label"]


MEASURES: Mapping[str, Measure] = {
    "chunks": chunks,
    "entities": entities,
    "documents_without_chunks": documents_without_chunks,
    "chunks_without_entities": chunks_without_entities,
    "hub_entity_share": hub_entity_share,
    "hub_mention_share": hub_mention_share,
    "fragment_rate": fragment_rate,
    **{f"defect_{kind}": partial(defects, kind) for kind in DEFECTS},
}
