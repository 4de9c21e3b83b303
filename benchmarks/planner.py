"""Whether a large collection slows the first SQL query on a new, small one."""

import statistics
import time

import polars as pl

from benchmarks.apart import apart, figures, returned
from benchmarks.bench import Bench
from graph_build.config import Environment
from graph_build.store import builds
from graph_build.store.database import connect

CHUNKS = 185
MENTIONS = 1_600_000
RESTARTS = 9


def neighbours(bench: Bench) -> None:
    # Short enough for each to be one chunk.
    short = bench.records("faq/kca_consumer").filter(pl.col("text").str.len_chars() < 400)
    source, homes = bench.save("new", short.head(CHUNKS)), {"Empty database": "empty", "Beside a large one": "full"}
    for home in homes.values():
        bench.ours(home, "sql", "ALTER SYSTEM SET autovacuum = off")
    bench.ours("full", "build", bench.data / "korean/throughput/court_decisions", "--collection", "large")
    for home in homes.values():
        bench.build(home, source)
    # The cluster stops after each process, so every query is the first of a new server and a new connection.
    runs = [[returned(apart(bench, home, first_query))["run"] for home in homes.values()] for _ in range(RESTARTS)]
    rows = [
        [of[0][0], of[0][1], statistics.median(milliseconds for _, milliseconds in of)]
        for of in zip(*runs, strict=True)
    ]
    assert rows[1][0] >= MENTIONS
    figures(
        f"The first neighbour query on a new collection of {CHUNKS} chunks, with autovacuum off",
        ["Mention rows", "First ms", f"Median of {RESTARTS} restarts, ms"],
        zip(homes, rows, strict=True),
    )
    print(f"\nRatio of the medians: {rows[1][2] / rows[0][2]:.2f}")


def first_query() -> dict[str, list[float]]:
    """The mention rows in the database, and the query's milliseconds."""
    with connect(Environment.read()) as database:
        started = time.perf_counter()
        found = database.execute("SELECT * FROM graph_build.neighbours('faq', '소비자')").fetchall()
        milliseconds = 1000 * (time.perf_counter() - started)
        counts = {name: builds.require_live(database, name).counts for name in builds.collections(database)}
        assert found
        assert counts["faq"]["chunks"] == CHUNKS
        assert database.execute("SHOW autovacuum").fetchone() == ("off",)
    return {"run": [sum(of["MENTIONS"] for of in counts.values()), milliseconds]}
