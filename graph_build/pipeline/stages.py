"""The stages of a build, in order. Each can be repeated, so a task can be retried."""

import contextlib
import math
import uuid
from dataclasses import replace
from typing import Any

import polars as pl

from graph_build.errors import BuildBlockedError, InputError
from graph_build.graph import Graph, Schema
from graph_build.history import STORED_FINDINGS, Build
from graph_build.kind import Corpus, Shard, Tables
from graph_build.pipeline import diff, notices, reports
from graph_build.pipeline.fingerprint import fingerprint
from graph_build.pipeline.model_cache import cached_models
from graph_build.pipeline.ranking_audit import audit_ranking, with_golden
from graph_build.pipeline.rejects import save_rejects
from graph_build.pipeline.run import Run, Ticket
from graph_build.quality import audit as quality
from graph_build.quality.commands import ACCEPT
from graph_build.quality.evidence import Evidence, Measurement
from graph_build.search.golden import GOLDEN_TABLE
from graph_build.store import builds, feedback, retention, statistics, tables
from graph_build.store.database import claim

# Every shard loads Kiwi anew, which only pays when it has a few million characters to read.
BYTES_PER_SHARD = 16 << 20
MAX_DEFAULT_SHARDS = 256


def plan(run: Run, *, full: bool = False) -> Ticket:
    """Reads the sources and, unless the live build was made from the very same, begins a build."""
    with run.stage("plan"):
        if not run.collection.sources:
            raise InputError(f'"{run.name}" has no sources. Name its files, or set `sources` in graph-build.toml.')
        quality.check_thresholds(run.kind.schema.name, run.collection.audit)
        corpus = _read(run)
        if not claim(run.database, "build", run.name, wait=False):
            run.observer("wait", 0, 0)
            claim(run.database, "build", run.name, wait=True)
            corpus = _read(run)  # what was read before the wait may be out of date
        save_rejects(run, corpus.rejects)
        if (uses := feedback.read(run.database, run.name, run.collection.kind)).height:
            corpus = replace(corpus, extras={**corpus.extras, "feedback": uses})
        mark = fingerprint(corpus, run.collection)
        live = builds.live(run.database, run.name)
        # A build that went without some of the LLM's answers is made again until it has them.
        if live and live.fingerprint == mark and not full and not live.counts["model_failures"]:
            builds.mark_good_run(run.database, run.name)
            return Ticket(live.id)
        prepared = run.kind.prepare(corpus, run.collection)
        build = builds.begin(run.database, run.collection, mark, live)
        # Two databases may share a work folder, and number their builds alike.
        ticket = Ticket(build.id, _count_shards(run, corpus), f"{build.id}-{uuid.uuid4().hex[:12]}", full)
        run.handover(ticket).put("prepared", prepared)
        golden = {name: table for name, table in corpus.extras.items() if name == GOLDEN_TABLE}
        run.handover(ticket).put("source", {"rejects": corpus.rejects} | golden)
    builds.add_seconds(run.database, build.id, "plan", run.seconds["plan"])
    return ticket


def _read(run: Run) -> Corpus:
    return with_golden(run.kind.read(run.collection), run.collection)


def _count_shards(run: Run, corpus: Corpus) -> int:
    if run.alone:
        return 1  # whose threads use every core, with one copy of Kiwi between them
    by_size = math.ceil(corpus.records.estimated_size() / BYTES_PER_SHARD)
    return run.collection.shards or min(by_size, MAX_DEFAULT_SHARDS)


def analyse(run: Run, ticket: Ticket, shard: int) -> None:
    """Analyses one shard's part of whatever the cache does not hold."""
    with run.stage("analyse", ticket):
        prepared = run.handover(ticket).get("prepared")
        known = None if ticket.full else cached_analysis(run, prepared)
        rows = run.kind.analyser.run(prepared, known, Shard(shard, ticket.shards), run.progress)
        run.handover(ticket).put(f"analysis-{shard}", {"rows": rows})


def cached_analysis(run: Run, prepared: Tables) -> pl.DataFrame | None:
    return run.work.read_cache(f"cache/{run.name}/{_cache_name(run, prepared)}")


def _cache_name(run: Run, prepared: Tables) -> str:
    return f"analysis-{uuid.uuid5(uuid.NAMESPACE_OID, run.kind.analyser.version(prepared)).hex}.parquet"


def assemble(run: Run, ticket: Ticket) -> None:
    with run.stage("assemble", ticket):
        handover = run.handover(ticket)
        prepared = handover.take("prepared")
        analysis = pl.concat(handover.take(f"analysis-{shard}")["rows"] for shard in range(ticket.shards))
        cache = _cache_name(run, prepared)
        run.work.write_table(f"cache/{run.name}/{cache}", analysis)
        run.work.remove(f"cache/{run.name}", unless=lambda name: name == cache or not name.startswith("analysis-"))

        with cached_models(run, fresh=ticket.full) as (models, replies):
            graph = run.kind.assemble(prepared, analysis, run.collection, models)
        handover.put_graph(graph)
        rejects = handover.get("source")["rejects"]
        builds.record(
            run.database,
            ticket.build,
            counts=_counts(graph, run.kind.schema)
            | {"rejected_rows": rejects.height, "model_failures": replies.failures},
            findings=_first_rows({**graph.findings, "rejected_rows": rejects}),
        )


def _counts(graph: Graph, schema: Schema) -> dict[str, int]:
    kinds = graph.counts()
    headline = {"documents": schema.document, "chunks": "Chunk", "entities": schema.entity}
    return kinds | {name: kinds.get(kind, 0) for name, kind in headline.items()} | {"edges": graph.edges.height}


def _first_rows(findings: Tables) -> dict[str, list[dict[str, Any]]]:
    return {name: rows.head(STORED_FINDINGS).to_dicts() for name, rows in findings.items()}


def load(run: Run, ticket: Ticket) -> None:
    with run.stage("load", ticket):
        tables.load(run.database, ticket.build, diff.with_outline(run.handover(ticket).get_graph(), run.kind.schema))


def refresh_statistics(run: Run, ticket: Ticket) -> None:
    with run.stage("statistics", ticket):
        statistics.refresh(run.database, ticket.build)
        counts = builds.get(run.database, run.name, ticket.build).counts
        builds.record(run.database, ticket.build, plans=statistics.check_plans(run.database, ticket.build, counts))


def audit(run: Run, ticket: Ticket) -> Build:
    """Stores the verdicts. Raises if one of them blocks the build."""
    with run.stage("audit", ticket):
        database, handover, schema = run.database, run.handover(ticket), run.kind.schema
        build = builds.get(database, run.name, ticket.build)
        live = builds.get(database, run.name, build.replaces) if build.replaces else None
        stored_nodes, stored_edges = tables.count_rows(database, build.id)
        graph = handover.get_graph()
        evidence = Evidence(
            graph=graph,
            schema=schema,
            rejects=handover.get("source")["rejects"],
            plans=build.plans,
            stored_nodes=stored_nodes,
            stored_edges=stored_edges,
            live=live,
            live_documents=tables.read_labels(database, live.id, schema.document) if live else None,
            measured=audit_ranking(database, build, graph, live, handover.get("source").get(GOLDEN_TABLE))
            | ({"model_failures": Measurement(build.counts["model_failures"])} if run.collection.llm else {}),
        )
        reports.note_findings(run, build.id, evidence)
        builds.record_audit(database, build.id, quality.audit(evidence, run.collection.audit))
        build = builds.get(database, run.name, build.id)
    # Retirement writes the reports, but a DAG run may end before it.
    unwritten = [] if run.alone else notices.attempt(reports.save_reports, run)
    if build.state == "blocked":
        raise BuildBlockedError(" ".join([describe_block(build), *map(str, unwritten)]))
    return build


def describe_block(build: Build) -> str:
    failed = "; ".join(
        f"{check.name} is {check.shown}, allowed {check.allowed}" for check in build.checks if check.blocks
    )
    live = f"Build {build.replaces} stays live" if build.replaces else "Nothing is published"
    return (
        f'The audit blocked build {build.id} of "{build.collection}": {failed}. {live}. If the change is intended, run '
        f"`{ACCEPT.command(build.collection, build.id)}`."
    )


def publish(run: Run, ticket: Ticket) -> bool:
    """Says whether the build is now live. It is not if another run got there first with the same input."""
    with run.stage("publish", ticket):
        try:
            builds.publish(run.database, run.name, ticket.build)
        except builds.OvertakenError:
            ours = builds.get(run.database, run.name, ticket.build)
            if builds.require_live(run.database, run.name).fingerprint != ours.fingerprint:
                raise
            return False
    return True


def mirror(run: Run) -> None:
    """Brings Neo4j to the live build, if there is a Neo4j."""
    if not (url := run.environment.neo4j_url):
        return
    from graph_build.store import mirror as neo4j

    with run.stage("mirror"):
        claim(run.database, "mirror", run.name, wait=True)
        live = builds.require_live(run.database, run.name)
        if not neo4j.is_current(url, run.name, live.id, live.fingerprint):
            graph = tables.read_graph(run.database, live.id)
            neo4j.sync(graph, url=url, collection=run.name, build=live.id, fingerprint=live.fingerprint)


def retire(run: Run) -> list[int]:
    """Drops the builds that are no longer kept and the hand-over files of finished ones, and writes the reports."""
    with run.stage("retire"), reports.saving_reports(run):
        retired = retention.retire(run.database, run.name, run.collection.keep_builds)
        folders = run.work.names(f"runs/{run.name}")
        running = {str(number) for number in builds.unfinished(run.database, run.name)}
        # A folder that appeared after the list was made may belong to a build that began after the question.
        run.work.remove(f"runs/{run.name}", unless=lambda name: name not in folders or name.split("-")[0] in running)
    return retired


def abandon(run: Run, ticket: Ticket) -> None:
    """Records that a build will not be finished, if the database is there to be told."""
    with contextlib.suppress(Exception):
        builds.mark_failed(run.database, ticket.build)
