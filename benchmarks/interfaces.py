"""Each feature through each interface, on the sample and on a tenth of the court decisions."""

import json
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks import callers
from benchmarks.apart import apart, figures, returned
from benchmarks.bench import Bench
from benchmarks.meter import Cost, measure
from graph_build.config import Collection
from graph_build.sources.faq import read_faq
from graph_build.store.export import FORMATS

SAMPLE = Path(__file__).parent.parent / "samples" / "faq.csv"
PYTHON_BUILD = """
import sys, graph_build
with graph_build.Client() as client:
    client.build(sys.argv[1], sys.argv[2], kind=sys.argv[1])
"""
AIRFLOW_SETUP = """
from graph_build.config import Environment
from graph_build.orchestration.local import LocalAirflow
LocalAirflow(Environment.read().home / "airflow", "graph-build.toml", print).prepare()
"""


def interfaces(bench: Bench) -> None:
    sizes = {
        "Small": read_faq(Collection(name="faq", sources=[str(SAMPLE)])).records.select("title", "text", _id="id"),
        "Large": bench.records("throughput/court_decisions").sample(fraction=0.1, seed=0),
    }
    commands = [_commands(bench, size, records) for size, records in sizes.items()]
    figures(
        "Whole commands",
        [f"{size}: {unit}" for size in sizes for unit in ("wall s", "CPU s", "peak MB")],
        (
            (name, [figure for of in commands for figure in (of[name].wall, of[name].cpu, of[name].megabytes)])
            for name in commands[0]
        ),
    )
    by_size("Calls to a running process", {size: time_calls(bench, size, "faq") for size in sizes}, "ms")
    mirrors = {
        size: returned(apart(bench, size, callers.time_mirror, tempfile.mkdtemp(dir=bench.scratch))) for size in sizes
    }
    by_size("The mirror, to ArcadeDB's Bolt server", mirrors, "wall s", "our CPU s", "its CPU s")


def _commands(bench: Bench, size: str, records: pl.DataFrame) -> dict[str, Cost]:
    source, edited = bench.save(size, records), bench.save("edited", records.update(bench.edits(records), on="_id"))
    records.filter(pl.col("title") != "").head(100).select(question="title", answer="_id").write_csv(
        golden := bench.scratch / "golden.csv"
    )
    out = bench.scratch / "out"
    costs = {
        "Build, CLI": bench.build(size, source),
        **other_builds(bench, size, "faq", source),
        "Build after a 1% edit, CLI": bench.build(size, edited),
        "search": bench.ours(size, "search", "faq", "계약을 해지하려면"),
        "evaluate, 100 questions": bench.ours(size, "evaluate", "faq", golden),
        **{name: bench.ours(size, name, "faq") for name in ("status", "diff", "report")},
        "sql, neighbours": bench.ours(size, "sql", "SELECT * FROM graph_build.neighbours('faq', '계약')"),
        **{f"export, {name}": bench.ours(size, "export", "faq", "--format", name, "--out", out) for name in FORMATS},
        "rollback": bench.ours(size, "rollback", "faq"),
    }
    bench.build(size, edited)  # for the mirror to roll back
    return costs


def other_builds(bench: Bench, home: str, kind: str, source: Path) -> dict[str, Cost]:
    """Each from nothing, into a collection that is named after its kind."""
    config = bench.scratch / "graph-build.toml"
    config.write_text(f'[collections.{kind}]\nkind = "{kind}"\nsources = {json.dumps(str(source))}')
    measure([sys.executable, "-c", AIRFLOW_SETUP], bench.home(f"{home}-dag"))
    return {
        "Build, Python": measure([sys.executable, "-c", PYTHON_BUILD, kind, source], bench.home(f"{home}-python")),
        "Build, DAG": bench.ours(f"{home}-dag", "airflow", "--run", kind, "--config", config),
    }


def time_calls(bench: Bench, home: str, collection: str) -> dict[str, list[float]]:
    (file := bench.scratch / "calls.json").write_text(apart(bench, home, callers.choose_calls, collection).output)
    return {
        f"{interface}: {feature}": median
        for interface in ("Python", "HTTP", "MCP")
        for feature, median in returned(apart(bench, home, callers.time_calls, collection, interface, file)).items()
    }


def by_size(title: str, sizes: dict[str, dict[str, list[float]]], *units: str) -> None:
    rows = ((name, [figure for of in sizes.values() for figure in of[name]]) for name in next(iter(sizes.values())))
    figures(title, [f"{size}: {unit}" for size in sizes for unit in units], rows)
