"""Runs graph-build and its peers side by side, and prints their costs and ratios as Markdown.

usage: python -m benchmarks.compare DATA [--only faq,large,growth,tools] [--peers FOLDER]

docs/performance.md says what DATA holds, and what each peer does in the timed span.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.meter import Cost, measure
from graph_build.config import Collection
from graph_build.sources.faq import read_faq

PEERS = {
    "kiwi": ["kiwipiepy==0.24.*", "bm25s"],
    "synaptic": ["synaptic-memory[korean,sqlite]==0.27.*"],
    "graphrag": ["graphrag==3.3.*"],
    "graph_tool_call": ["graph-tool-call==0.47.*", "pyyaml"],
}
EDITED_SHARE = 0.01
QUERIES = 100

# Times warm searches, and prints them as the peers' scripts do.
WARM_SEARCH = """
import json, sys, time
from graph_build.pipeline.searching import open_search
searcher, milliseconds = open_search("faq"), []
searcher.search("준비")
for line in open(sys.argv[1], encoding="utf-8"):
    started = time.perf_counter()
    searcher.search(json.loads(line)["text"], 10)
    milliseconds.append(1000 * (time.perf_counter() - started))
print(json.dumps(milliseconds))
"""


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    peers: Path
    peer_python: str

    def home(self, name: str) -> dict[str, str]:
        """A private cluster and nothing else, whatever the caller's environment names."""
        unset = dict.fromkeys(("DATABASE_URL", "NEO4J_URL", "WORK_URL", "ALERT_URLS", "CONFIG"), "")
        return {f"GRAPH_BUILD_{key}": value for key, value in (unset | {"HOME": str(self.scratch / name)}).items()}

    def ours(self, home: str, *arguments: str | Path) -> Cost:
        return measure([sys.executable, "-m", "graph_build", *arguments], self.home(home))

    def build(self, home: str, source: Path) -> Cost:
        return self.ours(home, "build", source, "--collection", "faq")

    def python_of(self, peer: str) -> Path:
        python = self.peers / peer / "bin" / "python"
        if not python.exists():
            subprocess.run([self.peer_python, "-m", "venv", self.peers / peer], check=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[peer]], check=True)
        return python

    def peer(self, peer: str, *arguments: str | Path) -> Cost:
        return measure([self.python_of(peer), Path(__file__).parent / "peers" / f"{peer}_run.py", *arguments])

    def records(self, folder: str) -> pl.DataFrame:
        collection = Collection(name="faq", sources=[str(self.data / "korean" / folder)])
        return read_faq(collection).records.select("title", "text", _id="id")

    def save(self, name: str, records: pl.DataFrame) -> Path:
        records.write_ndjson(path := self.scratch / f"{name}.jsonl")
        return path

    def edits(self, records: pl.DataFrame) -> pl.DataFrame:
        """One record in a hundred, each lengthened by an answer from another field, with its unseen words."""
        chosen = records.sample(fraction=EDITED_SHARE, seed=0)
        foreign = self.records("faq/kca_consumer")["text"].sample(chosen.height, seed=0)
        return chosen.with_columns(pl.col("text") + "\n" + foreign)


def table(title: str, costs: Mapping[str, Cost]) -> None:
    """The ratios are to the first row."""
    print(f"\n### {title}\n\n| | Wall s | CPU s | Peak MB | Wall ratio | CPU ratio | Memory ratio |\n|{'---|' * 7}")
    first = next(iter(costs.values()))
    for name, cost in costs.items():
        ratios = (cost.wall / first.wall, cost.cpu / first.cpu, cost.megabytes / max(first.megabytes, 1))
        print(f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:,.0f} |", *(f"{r:.2f} |" for r in ratios))
    sys.stdout.flush()


def faq(bench: Bench) -> None:
    records = bench.records("faq/naver_smartstore")
    edits = bench.edits(records)
    corpus, edited = bench.save("corpus", records), bench.save("edited", records.update(edits, on="_id"))
    queries = bench.save("queries", records.sample(QUERIES, seed=0).select(text="title"))
    synaptic = bench.scratch / "synaptic.db"
    table(
        "Building naver_smartstore",
        {
            "graph-build": bench.build("faq", bench.data / "korean/faq/naver_smartstore"),
            "One plain Kiwi pass": bench.peer("kiwi", "pass", corpus),
            "Kiwi + bm25s": (bm25s := bench.peer("kiwi", "bm25s", corpus, queries)),
            "graphrag, extraction alone": bench.peer("graphrag", corpus),
            "synaptic-memory": bench.peer("synaptic", synaptic, "build", corpus),
        },
    )
    table(
        "After editing 1% of naver_smartstore",
        {
            "graph-build": bench.build("faq", edited),
            "synaptic-memory": bench.peer("synaptic", synaptic, "build", bench.save("edits", edits)),
            "graph-build, with nothing changed": bench.build("faq", edited),
        },
    )
    print("\n### Warm search of naver_smartstore\n\n| | Median ms | p95 ms |\n|---|---|---|")
    for name, cost in {
        "graph-build": measure([sys.executable, "-c", WARM_SEARCH, queries], bench.home("faq")),
        "Kiwi + bm25s": bm25s,
        "synaptic-memory": bench.peer("synaptic", synaptic, "search", queries),
    }.items():
        milliseconds = json.loads(cost.output)
        print(
            f"| {name} | {statistics.median(milliseconds):.2f} | {statistics.quantiles(milliseconds, n=20)[-1]:.2f} |"
        )
    table(
        "Commands on naver_smartstore",
        {
            "Loading Kiwi alone": bench.peer("kiwi", "load"),
            "search": bench.ours("faq", "search", "faq", "정산은 언제 되나요"),
            "--help": bench.ours("faq", "--help"),
            **{name: bench.ours("faq", name, "faq") for name in ("status", "diff")},
            "report": bench.ours("faq", "report", "faq", "--out", bench.scratch / "report.html"),
            **{
                f"export, {name}": bench.ours("faq", "export", "faq", "--format", name, "--out", bench.scratch / name)
                for name in ("jsonl", "parquet", "graphml", "neo4j")
            },
        },
    )


def large(bench: Bench) -> None:
    records = bench.records("throughput/court_decisions")
    edited = bench.save("edited", records.update(bench.edits(records), on="_id"))
    table(
        "Building court_decisions",
        {
            "graph-build": bench.build("large", bench.data / "korean/throughput/court_decisions"),
            "graph-build, after editing 1%": bench.build("large", edited),
            "graph-build, with nothing changed": bench.build("large", edited),
            "graph-build, a tenth of it": bench.build(
                "tenth", bench.save("tenth", records.sample(fraction=0.1, seed=0))
            ),
            "One plain Kiwi pass": bench.peer("kiwi", "pass", bench.save("corpus", records)),
        },
    )


def growth(bench: Bench) -> None:
    """No real set has 100,000 FAQs, so each is a real question with a passage of its own from the court decisions."""
    questions = pl.concat(bench.records(f"faq/{name}") for name in ("naver_smartstore", "kca_consumer"))["title"]
    text = " ".join(bench.records("throughput/court_decisions")["text"])
    size = len(text) // 100_000
    rows = [(f"{n}", f"{questions[n % len(questions)]} {n}", text[n * size : (n + 1) * size]) for n in range(100_000)]
    random.Random(0).shuffle(rows)
    records = pl.DataFrame(rows, ["_id", "title", "text"], orient="row")
    counts = (10_000, 100_000)
    table("Growth", {f"{n:,} FAQs": bench.build(f"g{n}", bench.save("faqs", records.head(n))) for n in counts})


def tools(bench: Bench) -> None:
    print("\n### API search\n", flush=True)
    peer = ["--peer", str(bench.python_of("graph_tool_call")), "--queries", "200"]
    subprocess.run([sys.executable, "-m", "benchmarks.apis", "ranking", bench.data / "tools/apis", *peer], check=True)


PARTS: dict[str, Callable[[Bench], None]] = {part.__name__: part for part in (faq, large, growth, tools)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default=",".join(PARTS))
    parser.add_argument("--peers", type=Path, default=Path(".venv/peers"), help="where the peers are installed")
    parser.add_argument("--peer-python", default="python3.12", help="synaptic-memory needs 3.12 or later")
    options = parser.parse_args()
    for name in options.only.split(","):
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Bench(options.data.absolute(), Path(scratch), options.peers.absolute(), options.peer_python))


if __name__ == "__main__":
    main()
