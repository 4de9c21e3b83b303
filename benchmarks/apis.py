"""Measures API search and edges beside graph-tool-call, and what feedback adds. Prints Markdown.

usage: python -m benchmarks.apis ranking DATA [--embedder MODEL] [--peer PYTHON] [--queries N]
       python -m benchmarks.apis edges DATA [--embedder MODEL]
       python -m benchmarks.apis feedback DATA [--embedder MODEL]

DATA has a folder for each set: openapi.json or tools.json, queries.jsonl and qrels/test.tsv, and perhaps declared.tsv,
edges.tsv, and solutions.jsonl or sequences.json. PYTHON is an interpreter that has graph-tool-call.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import polars as pl

from graph_build.apis.flows import Flows
from graph_build.apis.kind import KIND
from graph_build.config import Collection
from graph_build.config.models import Embedder
from graph_build.kind import Models
from graph_build.models.access import open_models
from graph_build.pipeline.golden import read_queries
from graph_build.sources.apis.knowledge import read_dependencies
from graph_build.sources.apis.operation import PAIR

Hits = Mapping[str, Sequence[str]]


class Built:
    """One set, built in memory by the functions that the pipeline calls."""

    def __init__(self, folder: Path, models: Models, sequences: Path | None = None) -> None:
        self.spec = next(path for path in (folder / "openapi.json", folder / "tools.json") if path.exists())
        self.declared = [str(path) for path in folder.glob("declared.tsv")]
        files = {"dependencies": next(iter(self.declared), None), "sequences": sequences and str(sequences)}
        collection = Collection.model_validate({"name": "set", "kind": "api", "sources": str(self.spec), "api": files})
        corpus = KIND.read(collection)
        self.graph = KIND.assemble(KIND.prepare(corpus, collection), pl.DataFrame(), collection, models)
        self.ranker = KIND.open_ranker(self.graph.artefacts, collection, models)
        # Some sets, and the peer, name an operation by its operationId.
        self._ids = dict(corpus.records.select("name", "id").iter_rows())
        self.queries = dict(read_queries(str(folder / "queries.jsonl")).iter_rows())
        labels = pl.read_csv(folder / "qrels" / "test.tsv", separator="\t", infer_schema=False)
        self.gold = self.by_id(dict(labels.filter(pl.col("score") != "0").group_by("query-id").agg("corpus-id").rows()))

    def by_id(self, hits: Hits) -> Hits:
        return {query: [self._ids.get(name, name) for name in names] for query, names in hits.items()}

    def keep(self, count: int | None) -> None:
        """Only so many of the queries, drawn with a fixed seed."""
        if count and count < len(self.gold):
            self.gold = {key: self.gold[key] for key in random.Random(0).sample(sorted(self.gold), count)}
            self.queries = {key: self.queries[key] for key in self.gold}

    def search(self, queries: Mapping[str, str] | None = None) -> Hits:
        asked = queries or self.queries
        return {key: [hit.id for hit in self.ranker.search(text, 10).hits] for key, text in asked.items()}

    def figures(self, hits: Hits) -> str:
        """all@10 and MRR@10."""
        pairs = [(set(gold), hits[query]) for query, gold in self.gold.items()]
        ranks = [next((1 / rank for rank, one in enumerate(found, 1) if one in gold), 0) for gold, found in pairs]
        return f"{fmean(gold <= set(found) for gold, found in pairs):.3f} / {fmean(ranks):.3f}"


def sets(options: argparse.Namespace, *needed: str) -> list[Path]:
    folders = sorted(path.parent for path in options.data.glob("*/queries.jsonl"))
    return [folder for folder in folders if not needed or any((folder / name).exists() for name in needed)]


def configurations(options: argparse.Namespace) -> dict[str, Models]:
    embedded = {options.embedder: open_models(Embedder(model=options.embedder), None)} if options.embedder else {}
    return {"no model": Models()} | embedded


def ranking(options: argparse.Namespace) -> Iterator[Sequence[Any]]:
    plain, *embedded = (models := configurations(options)).values()
    yield ["Set", "Queries", *models, "CPU ms", *(["Peer", "With prerequisites", "CPU ms"] if options.peer else [])]
    for folder in sets(options):
        built = Built(folder, plain)
        built.keep(options.queries)
        started = time.process_time()
        hits = built.search()
        milliseconds = 1000 * (time.process_time() - started) / len(hits)
        others = [built.figures(Built(folder, model).search(built.queries)) for model in embedded]
        row = [folder.name, len(built.gold), built.figures(hits), *others, f"{milliseconds:.2f}"]
        if options.peer:
            script = Path(__file__).parent / "peers" / "graph_tool_call_run.py"
            line = [options.peer, script, "rank", built.spec, *built.declared]
            peer = json.loads(
                subprocess.run(
                    line, input=json.dumps(built.queries).encode(), stdout=subprocess.PIPE, check=True
                ).stdout
            )
            row += [
                *(built.figures(built.by_id(peer[key])) for key in ("hits", "followed")),
                f"{peer['milliseconds']:.1f}",
            ]
        yield row


def edges(options: argparse.Namespace) -> Iterator[Sequence[Any]]:
    """Precision counts only the inputs that have a gold edge. Sets whose edges were declared to us are left out."""
    yield ["Set", "Model", "Edges", "Recall", "Precision", "Mean rank", "Worst rank", "Top 1", "Top 5"]
    for name, models in configurations(options).items():
        for folder in sets(options, "edges.tsv"):
            if not (built := Built(folder, models)).declared:
                flows, gold = Flows(built.graph.artefacts), read_dependencies(str(folder / "edges.tsv"))
                columns = [column for column in PAIR if (gold[column] != "").any()]
                found, wanted = flows.edges.select(columns).unique(), gold.select(columns).unique()
                right = found.join(wanted, on=columns).height
                judged = found.join(wanted, on=["target_api", "input_param"], how="semi").height
                ranks = flows.rank_producers(gold)
                shares = f"{right / wanted.height:.3f}", f"{right / max(judged, 1):.3f}"
                yield [
                    folder.name,
                    name,
                    found.height,
                    *shares,
                    *(ranks[key] for key in ("mean_rank", "worst_rank", "top@1", "top@5")),
                ]


def feedback(options: argparse.Namespace) -> Iterator[Sequence[Any]]:
    """Each half of the queries is scored on a build that has seen the call sequences of the other half."""
    yield ["Set", "Model", "Without", "With the other half's sequences"]
    for name, models in configurations(options).items():
        for folder in sets(options, "solutions.jsonl", "sequences.json"):
            built = Built(folder, models)
            calls, keys = _calls(folder, built.queries), list(built.queries)
            hits: dict[str, Sequence[str]] = {}
            for half in (0, 1):
                with tempfile.TemporaryDirectory() as scratch:
                    # A request that occurs in both halves would give its own answer away.
                    scored = {built.queries[key] for key in keys[1 - half :: 2]}
                    seen = [calls[key] for key in keys[half::2] if built.queries[key] not in scored]
                    (replayed := Path(scratch, "sequences.json")).write_text(json.dumps(seen))
                    found = Built(folder, models, replayed).search()
                hits |= {key: found[key] for key in keys[1 - half :: 2]}
            yield [folder.name, name, built.figures(built.search()), built.figures(hits)]


def _calls(folder: Path, queries: Mapping[str, str]) -> dict[str, list[Any]]:
    if (solutions := folder / "solutions.jsonl").exists():
        return {row["_id"]: row["path"] for row in map(json.loads, solutions.read_bytes().splitlines())}
    by_text = {row["input"].strip(): row["output"] for row in json.loads((folder / "sequences.json").read_bytes())}
    return {key: by_text.get(text, []) for key, text in queries.items()}


def main() -> None:
    tasks = {task.__name__: task for task in (ranking, edges, feedback)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embedder")
    parser.add_argument("--peer")
    parser.add_argument("--queries", type=int, help="at most so many from each set, since the peer is slow")
    options = parser.parse_args()
    for number, row in enumerate(tasks[options.task](options)):
        print("|", " | ".join(map(str, row)), "|" + ("" if number else "\n" + "|---" * len(row) + "|"), flush=True)


if __name__ == "__main__":
    main()
