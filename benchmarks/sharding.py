"""What each task of the DAG costs as a process of its own, without Airflow's share."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.apart import apart, figures
from benchmarks.bench import Bench
from benchmarks.meter import Cost
from graph_build.config import Collection, Environment
from graph_build.faq.text.analysis import read_alone
from graph_build.pipeline import stages
from graph_build.pipeline.operations import continuing
from graph_build.pipeline.run import Run, Ticket
from graph_build.store.database import connect, scalar

SIZES = (10_000, 100_000)
SHARDS = 4
# One of so many has next to nothing to analyse, and so shows what any shard costs.
MOST_SHARDS = 1_024


def shards(bench: Bench) -> None:
    records = bench.many_faqs()
    columns = [_tasks(bench, f"{size}", records.head(size)) for size in SIZES]
    # The slope leaves out what a process costs whatever its input.
    thousands = (SIZES[1] - SIZES[0]) / 1000
    figures(
        "The DAG's tasks",
        [*(f"{size:,} FAQs" for size in SIZES), "Each further 1,000"],
        (
            (name, [small, columns[1][name], (columns[1][name] - small) / thousands])
            for name, small in columns[0].items()
        ),
    )


def _tasks(bench: Bench, home: str, records: pl.DataFrame) -> dict[str, float]:
    source = bench.save("faqs", records)
    plan = apart(bench, home, run_task, source, "plan")
    ticket = Ticket(**json.loads(plan.output))

    def task(name: str, *shard: int, shards: int = SHARDS) -> Cost:
        return apart(bench, home, run_task, source, name, json.dumps(asdict(replace(ticket, shards=shards))), *shard)

    # The least of three, because it is taken off every shard's cost, and its noise with it.
    idle = min((task("analyse", 0, shards=MOST_SHARDS) for _ in range(3)), key=lambda cost: cost.cpu)
    busy = [task("analyse", shard) for shard in range(SHARDS)]
    costs = {"plan": plan, "A shard with next to no words": idle, f"One of {SHARDS} shards": busy[0]}
    costs |= {name: task(name) for name in ("assemble", "load", "refresh_statistics", "audit", "publish")}
    costs["Loading it to search and browse"] = served = apart(bench, home, serve)

    folder = bench.scratch / home / "work" / "runs" / "faq" / ticket.folder
    words = pl.read_parquet(folder / "analysis-*" / "rows.parquet").filter(read_alone()).height
    analysing = sum(cost.cpu - idle.cpu for cost in busy)
    return {
        "Thousand distinct words": words / 1000,
        "Analysis, without the fixed cost of its shards: CPU s": analysing,
        **{f"{name}: CPU s": cost.cpu for name, cost in costs.items()},
        **{f"{name}: peak MB": cost.megabytes for name, cost in costs.items()},
        "Hand-over to every shard: MB": _megabytes(folder, "prepared"),
        "Hand-over from all shards: MB": _megabytes(folder, "analysis-*"),
        "Hand-over of graph and index: MB": _megabytes(folder, "graph") + _megabytes(folder, "artefacts"),
        "Database: MB": float(served.output),
    }


def _megabytes(folder: Path, part: str) -> float:
    return sum(file.stat().st_size for file in folder.glob(f"{part}/*")) / 1e6


def serve() -> float:
    """Returns the database's size in megabytes."""
    from graph_build import Client  # no task imports it

    with Client(preload=True) as client, connect(Environment.read()) as database:
        client.refresh()
        return float(scalar(database, "SELECT pg_database_size(current_database()) / 1e6"))


def run_task(source: str, name: str, ticket: str = "", *shard: str) -> dict[str, Any] | None:
    with Run(Collection(name="faq", sources=[source]), Environment.read(), alone=False) as run:
        if name == "plan":
            return asdict(stages.plan(run))
        with continuing(run, given := Ticket(**json.loads(ticket))):
            getattr(stages, name)(run, given, *map(int, shard))
    return None
