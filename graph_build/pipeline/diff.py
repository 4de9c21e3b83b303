"""What changed between two builds."""

import io
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from graph_build.errors import InputError
from graph_build.graph import Graph, Schema
from graph_build.history import Build, Check
from graph_build.sources.privacy import mask
from graph_build.store import builds, tables
from graph_build.store.database import Database

OUTLINE = "outline"
EXAMPLES = {"documents": 8, "entities": 30}
ROWS_AT_ONCE = 5000


@dataclass(frozen=True)
class Difference:
    before: int
    after: int
    # Labels, under "documents_added", "documents_removed", "documents_edited", "entities_added",
    # "entities_removed", "new_hubs" and "former_hubs".
    changes: dict[str, list[str]]
    checks: list[tuple[Check, Check]]


def choose(database: Database, collection: str, before: int | None, after: int | None) -> tuple[Build, Build]:
    """By default, the newest audited build and the one that was live when it began."""
    if after:
        later = builds.get(database, collection, after)
    else:
        audited = (b for b in builds.history(database, collection) if b.state in ("blocked", "passed", "published"))
        later = next(audited, None) or builds.require_live(database, collection)
    if not (number := before or later.replaces):
        raise InputError(f'Build {later.id} of "{collection}" has no earlier build to be compared with.')
    return builds.get(database, collection, number), later


def compare(database: Database, before: Build, after: Build) -> Difference:
    changes = {name: list(map(mask, labels)) for name, labels in _changes(database, before, after).items()}
    earlier = {check.name: check for check in before.checks}
    checks = [(earlier[c.name], c) for c in after.checks if c.name in earlier and earlier[c.name].shown != c.shown]
    return Difference(before.id, after.id, changes, checks)


def summarise(database: Database, before: Build, after: Build) -> list[dict[str, Any]]:
    """A row for each kind of change that there is, with its count and a few examples."""
    rows = []
    for name, labels in _changes(database, before, after).items():
        examples = labels.head(EXAMPLES["documents" if name.startswith("documents") else "entities"])
        if len(labels):
            rows.append({"change": name, "count": len(labels), "examples": list(map(mask, examples))})
    return rows


def with_outline(graph: Graph, schema: Schema) -> Graph:
    """Adds the artefact that builds are compared by: the documents and entities, without their text.

    A document's digest covers the parts that it has, such as its chunks.
    """
    # A dangling edge is for the audit to name.
    attached = pl.col("target") < graph.nodes.height
    inward = np.bincount(graph.edges.select("target").filter(attached)["target"], minlength=graph.nodes.height)
    nodes = graph.nodes.with_row_index("row").with_columns(is_document=pl.col("kind") == schema.document, edges=inward)
    documents = nodes.filter("is_document")["row"]
    held = [name for name, kind in schema.edges.items() if name.startswith("HAS_") and kind.source == schema.document]
    links = graph.edges.lazy().filter(pl.col("kind").is_in(held), attached).select(owner="source", row="target")
    parts = pl.concat([pl.DataFrame({"owner": documents, "row": documents}), links.collect()])
    # polars' own hash may change with its version, and every document would then look edited.
    checksums = [
        zlib.crc32(properties or b"", zlib.crc32(label or b""))
        for rows in parts.iter_slices(ROWS_AT_ONCE)
        for label, properties in nodes.select("label", "properties")[rows["row"]].cast(pl.Binary).iter_rows()
    ]
    digests = parts.select(row="owner", digest=pl.Series(checksums, dtype=pl.UInt64)).group_by("row").sum()
    outline = nodes.filter(pl.col("kind").is_in([schema.document, schema.entity])).drop("kind", "properties")
    buffer = io.BytesIO()
    outline.join(digests, on="row", how="left", maintain_order="left").drop("row").write_parquet(
        buffer, compression="lz4", statistics=False
    )
    return replace(graph, artefacts={**graph.artefacts, OUTLINE: buffer.getvalue()})


def _changes(database: Database, before: Build, after: Build) -> dict[str, pl.Series]:
    """The labels under each kind of change, the most linked first."""
    both = _outline(database, before).join(
        _outline(database, after), on="id", how="full", suffix="_after", maintain_order="right_left"
    )
    added, removed = pl.col("id").is_null(), pl.col("id_after").is_null()
    document = pl.coalesce("is_document_after", "is_document")
    was_hub, is_hub = pl.col("hub").fill_null(False), pl.col("hub_after").fill_null(False)
    rules = {
        "documents_added": document & added,
        "documents_removed": document & removed,
        "documents_edited": pl.col("digest") != pl.col("digest_after"),
        "entities_added": ~document & added,
        "entities_removed": ~document & removed,
        "new_hubs": is_hub & ~was_hub,
        "former_hubs": was_hub & ~is_hub,
    }
    label = pl.coalesce("label_after", "label")
    ranked = label.sort_by(pl.coalesce("edges_after", "edges"), descending=True, maintain_order=True)
    return {name: both.filter(rule).select(ranked).to_series() for name, rule in rules.items()}


def _outline(database: Database, build: Build) -> pl.DataFrame:
    return pl.read_parquet(tables.read_artefacts(database, build.id, only=OUTLINE)[OUTLINE])
