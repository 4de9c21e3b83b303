"""What the parts of the benchmark share: the data, a scratch folder, the contestants and the table of costs."""

import random
import statistics
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.meter import CommandFailedError, Cost, measure
from graph_build.config import Collection
from graph_build.sources.faq import read_faq

PEERS = {
    "kiwi": ["kiwipiepy==0.24.*", "bm25s"],
    "synaptic": ["synaptic-memory[korean,sqlite]==0.27.*"],
    "graphrag": ["graphrag==3.3.*"],
    "graph_tool_call": ["graph-tool-call==0.47.*", "pyyaml"],
}
EDITED_SHARE = 0.01
MANY = 100_000


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    peers: Path
    newer_python: str

    def home(self, name: str) -> dict[str, str]:
        """A private cluster and nothing else, whatever the caller's environment names."""
        unset = dict.fromkeys(("DATABASE_URL", "NEO4J_URL", "WORK_URL", "ALERT_URLS", "CONFIG"), "")
        return {f"GRAPH_BUILD_{key}": value for key, value in (unset | {"HOME": str(self.scratch / name)}).items()}

    def ours(self, home: str, *arguments: str | Path) -> Cost:
        return measure([sys.executable, "-m", "graph_build", *arguments], self.home(home))

    def build(self, home: str, source: Path) -> Cost:
        return self.ours(home, "build", source, "--collection", "faq")

    def python_of(self, peer: str) -> Path:
        """Installs the peer, unless that was done before."""
        python, receipt = self.peers / peer / "bin" / "python", self.peers / peer / "installed.txt"
        if not receipt.exists() or receipt.read_text().split() != PEERS[peer]:
            print(f"Installing {peer} in {receipt.parent}", file=sys.stderr)
            measure([self.newer_python if peer == "synaptic" else sys.executable, "-m", "venv", receipt.parent])
            measure([python, "-m", "pip", "install", *PEERS[peer]])
            receipt.write_text("\n".join(PEERS[peer]))
        return python

    def peer(self, peer: str, *arguments: str | Path) -> Cost:
        return measure([self.python_of(peer), Path(__file__).parent / "peers" / f"{peer}_run.py", *arguments])

    def records(self, folder: str) -> pl.DataFrame:
        collection = Collection(name="faq", sources=[str(self.data / "korean" / folder)])
        return read_faq(collection).records.select("title", "text", _id="id")

    def save(self, name: str, records: pl.DataFrame) -> Path:
        records.write_ndjson(path := self.scratch / f"{name}.jsonl")
        return path

    def many_faqs(self) -> pl.DataFrame:
        """No real set has so many, so each is a real question with a passage of its own from the court decisions."""
        questions = pl.concat(self.records(f"faq/{name}") for name in ("naver_smartstore", "kca_consumer"))["title"]
        text = " ".join(self.records("throughput/court_decisions")["text"])
        size = len(text) // MANY
        rows = [(f"{n}", f"{questions[n % len(questions)]} {n}", text[n * size : (n + 1) * size]) for n in range(MANY)]
        random.Random(0).shuffle(rows)
        return pl.DataFrame(rows, ["_id", "title", "text"], orient="row")

    def edits(self, records: pl.DataFrame) -> pl.DataFrame:
        """One record in a hundred, each lengthened by an answer from another field, with its unseen words."""
        chosen = records.sample(fraction=EDITED_SHARE, seed=0)
        foreign = self.records("faq/kca_consumer")["text"].sample(chosen.height, seed=0)
        return chosen.with_columns(pl.col("text") + "\n" + foreign)


def side_by_side(contestants: Mapping[str, Callable[[int], Cost]], rounds: int = 1) -> dict[str, Cost]:
    """Median costs. The contestants take turns, and are told the round. Any but the first may drop out."""
    runs: dict[str, list[Cost]] = {name: [] for name in contestants}
    for turn in range(rounds):
        for name in list(runs):
            try:
                runs[name].append(contestants[name](turn))
            except (CommandFailedError, FileNotFoundError) as error:
                if name == next(iter(contestants)):
                    raise
                print(f"\n{name} is left out, because it could not run. Standard error says why.", flush=True)
                print(error, file=sys.stderr)
                del runs[name]

    def middle(costs: list[Cost]) -> Cost:
        wall, cpu, megabytes = map(statistics.median, zip(*((c.wall, c.cpu, c.megabytes) for c in costs), strict=True))
        return Cost(wall, cpu, megabytes, costs[-1].output)

    return {name: middle(costs) for name, costs in runs.items()}


def table(title: str, costs: Mapping[str, Cost]) -> None:
    """The ratios are to the first row."""
    print(f"\n### {title}\n\n| | Wall s | CPU s | Peak MB | Wall ratio | CPU ratio | Memory ratio |\n|{'---|' * 7}")
    first = next(iter(costs.values()))
    for name, cost in costs.items():
        ratios = (cost.wall / first.wall, cost.cpu / first.cpu, cost.megabytes / max(first.megabytes, 1))
        print(f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:,.0f} |", *(f"{r:.2f} |" for r in ratios))
    sys.stdout.flush()
