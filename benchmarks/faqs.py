"""Building and searching FAQs, beside the peers and at several sizes."""

import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.bench import Bench, side_by_side, table
from benchmarks.meter import Cost, measure

QUERIES = 100
# Runs of a few seconds vary by up to a fifth.
ROUNDS = 3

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
    source, few = bench.data / "korean/faq/naver_smartstore", bench.save("few", records.head(10))

    def graphrag(_: int) -> Cost:
        bench.peer("graphrag", few)  # its first use downloads a model
        return bench.peer("graphrag", corpus)

    def synaptic(turn: int, task: str, path: Path) -> Cost:
        return bench.peer("synaptic", bench.scratch / f"synaptic{turn}.db", task, path)

    builders: dict[str, Callable[[int], Cost]] = {
        "graph-build": lambda turn: bench.build(f"faq{turn}", source),
        "One plain Kiwi pass": lambda _: bench.peer("kiwi", "pass", corpus),
        "Kiwi + bm25s": lambda _: bench.peer("kiwi", "bm25s", corpus, queries),
        "graphrag, extraction alone": graphrag,
        "synaptic-memory": lambda turn: synaptic(turn, "build", corpus),
    }
    table("Building naver_smartstore", side_by_side(builders, ROUNDS))
    updaters: dict[str, Callable[[int], Cost]] = {
        "graph-build": lambda turn: bench.build(f"faq{turn}", edited),
        "synaptic-memory": lambda turn: synaptic(turn, "build", bench.save("edits", edits)),
        "graph-build, with nothing changed": lambda turn: bench.build(f"faq{turn}", edited),
    }
    table("After editing 1% of naver_smartstore", side_by_side(updaters, ROUNDS))
    searchers: dict[str, Callable[[int], Cost]] = {
        "graph-build": lambda _: measure([sys.executable, "-c", WARM_SEARCH, queries], bench.home("faq0")),
        "Kiwi + bm25s": builders["Kiwi + bm25s"],
        "synaptic-memory": lambda turn: synaptic(turn, "search", queries),
    }
    latencies = {name: json.loads(cost.output) for name, cost in side_by_side(searchers).items()}
    print("\n### Warm search of naver_smartstore\n\n| | Median ms | p95 ms |\n|---|---|---|")
    for name, times in latencies.items():
        print(f"| {name} | {statistics.median(times):.2f} | {statistics.quantiles(times, n=20)[-1]:.2f} |")
    commands: dict[str, Callable[[int], Cost]] = {
        "search": lambda _: bench.ours("faq0", "search", "faq", "정산은 언제 되나요"),
        "Loading Kiwi alone": lambda _: bench.peer("kiwi", "load"),
        "--help": lambda _: bench.ours("faq0", "--help"),
        "status": lambda _: bench.ours("faq0", "status", "faq"),
    }
    table("Cold commands on naver_smartstore", side_by_side(commands, ROUNDS))


def others(bench: Bench) -> None:
    """Corpora on which nothing was profiled."""
    for folder in ("faq/woori_bank", "faq/kca_consumer", "statutes/korean_laws"):
        _beside_kiwi(bench, folder)


def _beside_kiwi(bench: Bench, folder: str) -> None:
    corpus, name = bench.save("corpus", records := bench.records(folder)), Path(folder).name
    builders: dict[str, Callable[[int], Cost]] = {
        "graph-build": lambda turn: bench.build(f"{name}{turn}", bench.data / "korean" / folder),
        "One plain Kiwi pass": lambda _: bench.peer("kiwi", "pass", corpus),
    }
    characters = (records["title"] + records["text"]).str.len_chars().sum()
    table(f"Building {name}: {characters:,} characters", side_by_side(builders, ROUNDS))


def large(bench: Bench) -> None:
    records = bench.records("throughput/court_decisions")
    edited = bench.save("edited", records.update(bench.edits(records), on="_id"))
    tenth, corpus = bench.save("tenth", records.sample(fraction=0.1, seed=0)), bench.save("corpus", records)
    builders: dict[str, Callable[[int], Cost]] = {
        "graph-build": lambda _: bench.build("large", bench.data / "korean/throughput/court_decisions"),
        "graph-build, after editing 1%": lambda _: bench.build("large", edited),
        "graph-build, with nothing changed": lambda _: bench.build("large", edited),
        "graph-build, a tenth of it": lambda _: bench.build("tenth", tenth),
        "One plain Kiwi pass": lambda _: bench.peer("kiwi", "pass", corpus),
    }
    table("Building court_decisions", side_by_side(builders))


def growth(bench: Bench) -> None:
    records, counts = bench.many_faqs(), (10_000, 100_000)
    table("Growth", {f"{n:,} FAQs": bench.build(f"g{n}", bench.save("faqs", records.head(n))) for n in counts})
