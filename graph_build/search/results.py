"""What a search returns, and the Ranker by which a kind of graph answers one."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Protocol

import polars as pl

# The stage whose effect the audit watches. Rankers name their other stages as they like.
GRAPH_STAGE = "graph"
# Below this confidence, a bot should say that it has no answer.
ANSWERABLE = 0.5


class Placing(NamedTuple):
    """Where a document stood after one stage. It has no rank if it had not been found."""

    score: float
    rank: int | None


@dataclass(frozen=True)
class Hit:
    """A document with its best passage."""

    id: str
    title: str
    text: str
    score: float
    # Only in an explained search: the placing after each stage, and the nodes and edges that led here, in turn.
    stages: Mapping[str, Placing] = field(default_factory=dict)
    path: Sequence[str] = ()
    # What only this kind of graph knows, such as a tool's prerequisites. JSON values.
    details: Mapping[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        shown = {"id": self.id, "title": self.title, "text": self.text, "score": round(self.score, 6), **self.details}
        if self.stages:
            stages = {name: {"score": round(score, 6), "rank": rank} for name, (score, rank) in self.stages.items()}
            shown |= {"stages": stages, "path": list(self.path)}
        return shown


@dataclass(frozen=True)
class Result:
    """Distinct documents, best first."""

    hits: Sequence[Hit]
    # From 0 to 1: how well the best hit accounts for the question.
    confidence: float = 0.0
    # A sentence for each model that failed, and that the result had to do without.
    degraded: Sequence[str] = ()
    # Only in an explained search: the best documents' ids after each stage, in the order of the stages.
    stages: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # What only this kind of graph knows, such as an order in which to call the tools. JSON values.
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def answerable(self) -> bool:
        return self.confidence >= ANSWERABLE

    def as_json(self) -> dict[str, Any]:
        return {
            "hits": [hit.as_json() for hit in self.hits],
            "confidence": round(self.confidence, 3),
            "answerable": self.answerable,
            "degraded": list(self.degraded),
            **self.details,
        }


@dataclass(frozen=True)
class Fact:
    """A statement from the graph. `kind` is its edge's kind, and `source` the id of a document that says so."""

    kind: str
    text: str
    source: str | None = None


@dataclass(frozen=True)
class Evidence:
    """What an answering model is given: only the hits that are worth its attention, and facts from the graph."""

    result: Result
    facts: Sequence[Fact] = ()

    @property
    def text(self) -> str:
        passages = [f"[{hit.id}] {hit.title}".strip() + f"\n{hit.text}" for hit in self.result.hits]
        facts = [f"- {fact.text}" + (f" [{fact.source}]" if fact.source else "") for fact in self.facts]
        return "\n\n".join([*passages, "\n".join(facts)]).strip()

    def as_json(self) -> dict[str, Any]:
        return self.result.as_json() | {"facts": [asdict(fact) for fact in self.facts], "text": self.text}


class Ranker(Protocol):
    """One build, in memory. Questions arrive normalised and not empty, from any number of threads at once."""

    def documents(self) -> pl.DataFrame:
        """The `id`, `title` and `text` of all that can be found."""

    def search(self, question: str, k: int, *, explain: bool = False) -> Result:
        """The best `k` documents, or all that match if they are fewer. `explain` must not change them."""

    def evidence(self, question: str, k: int) -> Evidence:
        """At most `k` passages, without the weak and the repeated ones."""
