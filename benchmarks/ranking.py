"""Ranking with and without the graph, and warm latency, on a folder of BEIR sets.

    python -m benchmarks.ranking FOLDER

Each set is built with the default settings in a temporary home, and a Markdown table is printed.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, quantiles

from graph_build.config import Collection, Environment
from graph_build.pipeline import operations
from graph_build.pipeline.run import Run
from graph_build.pipeline.searching import open_search
from graph_build.search.evaluation import DEPTH

TIMED_QUESTIONS = 1_000
COLUMNS = ("Set", "Questions", "Lexical", "Without graph", "With graph", "Final", "all@10 without", "all@10", "p95 ms")


def measure(folder: Path, environment: Environment) -> tuple[int, list[float]]:
    with Run(Collection(name=folder.name, sources=[str(folder / "corpus.jsonl")]), environment) as run:
        build = operations.build(run).build
    searcher = open_search(folder.name, environment, build.id)
    evaluation = searcher.evaluate(str(folder))
    milliseconds = []
    for question in evaluation.questions[:TIMED_QUESTIONS]:
        started = time.process_time()
        searcher.search(question, DEPTH)
        milliseconds.append(1000 * (time.process_time() - started))
    stages = {name: stage.figures() for name, stage in evaluation.stages.items()}
    mrr = [stages[name]["mrr@10"] for name in ("lexical", "rerank", "graph", "parts")]
    complete = [stages[name]["all@10"] for name in ("rerank", "parts")]
    return len(evaluation.questions), [*mrr, *complete, quantiles(milliseconds, n=20)[-1]]


def show(name: str, questions: object, figures: list[float]) -> None:
    cells = [name, str(questions), *(f"{figure:.3f}" for figure in figures[:-1]), f"{figures[-1]:.1f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def main(root: Path) -> None:
    if not (folders := sorted(path.parent for path in root.absolute().glob("*/corpus.jsonl"))):
        sys.exit(f"{root}: no folder in it has a corpus.jsonl.")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    rows = []
    with tempfile.TemporaryDirectory() as home:
        for folder in folders:
            questions, figures = measure(folder, Environment(Path(home), f"{home}/work"))
            show(folder.name, questions, figures)
            rows.append(figures)
    show("Mean", "", [fmean(column) for column in zip(*rows, strict=True)])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
