"""How much of the live build a new one would take away. A first build takes nothing."""

from collections.abc import Mapping

from graph_build.quality.evidence import Evidence, Measure, Measurement


def document_loss(evidence: Evidence) -> Measurement:
    return _shrinkage(evidence, "documents", evidence.schema.document)


def entity_loss(evidence: Evidence) -> Measurement:
    return _shrinkage(evidence, "entities", evidence.schema.entity)


def document_turnover(evidence: Evidence) -> Measurement:
    """Sees what a count cannot: the wrong file, with as many rows as the right one."""
    if evidence.live is None:
        return Measurement(0)
    if evidence.live_documents is None:
        return Measurement(None, ["the live build's documents were not read"])
    gone = evidence.live_documents.join(evidence.nodes(evidence.schema.document), on="id", how="anti")
    return Measurement.share(gone.sort("id")["label"], evidence.live_documents.height)


def _shrinkage(evidence: Evidence, count: str, kind: str) -> Measurement:
    if evidence.live is None:
        return Measurement(0)
    before, now = evidence.live.counts[count], evidence.nodes(kind).height
    return Measurement(max(before - now, 0) / max(before, 1), [f"{count}: {before} → {now}"], before)


MEASURES: Mapping[str, Measure] = {
    "document_loss": document_loss,
    "document_turnover": document_turnover,
    "entity_loss": entity_loss,
}
