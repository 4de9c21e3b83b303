"""Takes the golden set through a build: read with the sources, and asked of the new and the live index."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import polars as pl

from graph_build.config import Collection
from graph_build.errors import InputError, ServiceError
from graph_build.graph import Graph
from graph_build.history import Build
from graph_build.kind import Corpus
from graph_build.models.access import open_models
from graph_build.pipeline.golden import read_golden
from graph_build.pipeline.kinds import load_kind
from graph_build.pipeline.searching import settings_of
from graph_build.quality.evidence import Measurement
from graph_build.quality.ranking import measure_ranking
from graph_build.search.evaluation import Evaluation, evaluate
from graph_build.search.golden import GOLDEN_TABLE, resolve_golden
from graph_build.store import builds, tables
from graph_build.store.database import Database


def with_golden(corpus: Corpus, collection: Collection) -> Corpus:
    """As one of the corpus' extras, the golden set is in the fingerprint and within the builder's reach."""
    if not collection.search.golden:
        return corpus
    return replace(corpus, extras={**corpus.extras, GOLDEN_TABLE: read_golden(collection.search.golden)})


def _evaluate(build: Build, artefacts: Mapping[str, bytes], golden: pl.DataFrame) -> Evaluation:
    settings = settings_of(build)
    # Without the LLM, whose replies vary: the verdict must be about the build.
    ranker = load_kind(build.kind).open_ranker(artefacts, settings, open_models(settings.embedder, None, building=True))
    return evaluate(ranker, resolve_golden(golden, ranker.documents()))


def audit_ranking(
    database: Database, build: Build, graph: Graph, live: Build | None, golden: pl.DataFrame | None
) -> dict[str, Measurement]:
    """The measurements for the audit. Each stage's figures are stored as the finding "ranking"."""
    if golden is None:
        return {}
    new, before = _evaluate(build, graph.artefacts, golden), None
    if new.degraded:
        raise ServiceError(f"The ranking of build {build.id} could not be audited. {new.degraded[0]}")
    if live:
        # A live build must not stand in its successor's way: if its model is gone, it is taken as it now ranks, and if
        # a newer release made its index, there is nothing to compare with.
        with suppress(InputError):
            before = _evaluate(live, tables.read_artefacts(database, live.id), golden)
    figures = [{"stage": name, **stage.figures()} for name, stage in new.stages.items()]
    builds.record(database, build.id, findings=build.findings | {"ranking": figures})
    return measure_ranking(new, before)
