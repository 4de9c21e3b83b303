"""Building and searching FAQs, beside the peers and at several sizes."""

import json
import random
import statistics
import sys

import polars as pl

from benchmarks.bench import Bench, table
from benchmarks.meter import measure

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
