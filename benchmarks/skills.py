"""Measures skill search and what feedback adds. Prints Markdown rows.

usage: python -m benchmarks.skills ranking LIBRARY GOLDEN [--queries FILE] [--embedder MODEL]
       python -m benchmarks.skills feedback LIBRARY GOLDEN [--embedder MODEL]

GOLDEN is a BEIR folder. Feedback takes a question's rows in qrels/test.tsv as the order of use.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from graph_build.config import Collection, Environment
from graph_build.config.models import Embedder
from graph_build.pipeline import operations
from graph_build.pipeline.golden import read_queries
from graph_build.pipeline.run import Run
from graph_build.pipeline.searching import Searcher, open_search
from graph_build.search.evaluation import evaluate
from graph_build.search.golden import Question
from graph_build.skills.ranker import SkillRanker
from graph_build.store import feedback
from graph_build.store.database import connect

Task = tuple[str, list[str]]
BUDGET = 2000


def read_tasks(golden: Path, queries: str) -> list[Task]:
    labels = pl.read_csv(golden / "qrels" / "test.tsv", separator="\t", infer_schema=False)
    used = dict(labels.filter(pl.col("score") != "0").group_by("query-id").agg("corpus-id").iter_rows())
    return [(text, used[key]) for key, text in read_queries(str(golden / queries)).iter_rows() if key in used]


def build(name: str, options: argparse.Namespace) -> Searcher:
    embedder = Embedder(model=options.embedder) if options.embedder else None
    with Run(
        Collection(name=name, kind="skills", sources=[options.source], embedder=embedder), Environment.read()
    ) as run:
        operations.build(run)
    return open_search(name)


def figures(searcher: Searcher, tasks: Sequence[Task]) -> dict[str, dict[str, float]]:
    stages = evaluate(searcher.ranker, [Question(text, frozenset(used)) for text, used in tasks]).stages
    return {name: stage.figures() for name, stage in stages.items()}


def ranking(options: argparse.Namespace) -> None:
    searcher, tasks = build("skills", options), read_tasks(options.golden, options.queries)
    for stage, own in figures(searcher, tasks).items():
        print(f"| {stage} | all@10 {own['all@10']:.3f} | MRR@10 {own['mrr@10']:.3f} |")
    assert isinstance(searcher.ranker, SkillRanker)
    started = time.process_time()
    bundles = [(searcher.ranker.bundle(text, BUDGET), used) for text, used in tasks]
    milliseconds = 1000 * (time.process_time() - started) / len(tasks)
    complete = statistics.mean(set(used) <= {entry.id for entry in bundle.skills} for bundle, used in bundles)
    tokens = statistics.mean(bundle.tokens for bundle, _ in bundles)
    print(f"| bundle | complete {complete:.3f} | {tokens:.0f} tokens | {milliseconds:.1f} CPU ms |")


def replay(options: argparse.Namespace) -> None:
    """Every other task is reported as having worked, and the rest are held out. Then the halves change places."""
    tasks = read_tasks(options.golden, options.queries)
    shares = {"no feedback": 0.0, "held out": 0.0, "replayed": 0.0}
    for half in (0, 1):
        name, replayed, held_out = f"half-{half}", tasks[half::2], tasks[1 - half :: 2]
        before = build(name, options)
        with connect(Environment.read()) as database:
            feedback.record_all(database, name, [feedback.Use(used, True) for _, used in replayed if len(used) > 1])
        after = build(name, options)
        for label, searcher, scored in zip(shares, (before, after, after), (held_out, held_out, replayed), strict=True):
            *_, last = figures(searcher, scored).values()
            shares[label] += last["all@10"] * len(scored) / len(tasks)
    print(f"| {options.golden.name} |", *(f"{label} {share:.3f} |" for label, share in shares.items()))


def main() -> None:
    jobs = {"ranking": ranking, "feedback": replay}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("source")
    parser.add_argument("golden", type=Path)
    parser.add_argument("--queries", default="queries.jsonl")
    parser.add_argument("--embedder")
    options = parser.parse_args()
    # A private cluster and nothing else, whatever the caller's environment names.
    for name in [name for name in os.environ if name.startswith("GRAPH_BUILD_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as home:
        os.environ["GRAPH_BUILD_HOME"] = home
        jobs[options.job](options)


if __name__ == "__main__":
    main()
