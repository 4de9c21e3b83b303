"""What changed between two builds."""

from dataclasses import dataclass

import polars as pl

from graph_build.errors import InputError
from graph_build.history import Build, Check
from graph_build.pipeline.kinds import load_kind
from graph_build.sources.privacy import mask
from graph_build.store import builds, tables
from graph_build.store.database import Database, named_query

_COLUMNS = {"id": pl.String, "label": pl.String, "hub": pl.Boolean, "is_document": pl.Boolean, "digest": pl.String}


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
    both = _nodes(database, before).join(
        _nodes(database, after), on="id", how="full", suffix="_after", maintain_order="right_left"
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
    changes = {name: list(map(mask, both.filter(rule).select(label).to_series())) for name, rule in rules.items()}
    earlier = {check.name: check for check in before.checks}
    checks = [(earlier[c.name], c) for c in after.checks if c.name in earlier and earlier[c.name].shown != c.shown]
    return Difference(before.id, after.id, changes, checks)


def _nodes(database: Database, build: Build) -> pl.DataFrame:
    schema = load_kind(build.kind).schema
    with tables.reading(database, build.id):
        query = tables.for_build(named_query("diff_nodes"), build.id)
        rows = database.execute(query, {"document": schema.document, "entity": schema.entity}).fetchall()
    return pl.DataFrame(rows, schema=_COLUMNS, orient="row")
