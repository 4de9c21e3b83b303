"""The search index of an FAQ build, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import polars as pl

from graph_build.faq.ranking.entities import EntityGraph
from graph_build.faq.ranking.passages import Passages
from graph_build.search.packing import nest, pack, unpack, within

ARTEFACT = "search"
# Builds outlive releases. Whoever changes the parts raises this, and teaches `Index.open` to read the earlier ones.
VERSION = 1


class Weights(NamedTuple):
    """What each optional signal has earned in this build."""

    dense: float = 0.0
    entities: float = 0.0
    citations: float = 0.0


@dataclass(frozen=True)
class Index:
    documents: pl.DataFrame  # id, title, text
    chunks: pl.DataFrame  # start, end
    passages: Passages
    graph: EntityGraph
    links: pl.DataFrame
    dense: Mapping[str, Any]  # empty without an embedder
    dictionary: list[str]
    synonyms: list[list[str]]
    weights: Weights

    def artefacts(self) -> dict[str, bytes]:
        parts = {name: getattr(self, name) for name in _PLAIN} | {"weights": self.weights._asdict()}
        parts |= nest("passages", self.passages.parts()) | nest("graph", self.graph.parts()) | nest("dense", self.dense)
        return {ARTEFACT: pack(VERSION, parts)}

    @classmethod
    def open(cls, artefacts: Mapping[str, bytes]) -> Self:
        parts = unpack(artefacts, ARTEFACT, VERSION)
        return cls(
            **{name: parts[name] for name in _PLAIN},
            passages=Passages.of(within("passages", parts)),
            graph=EntityGraph.of(within("graph", parts)),
            dense=within("dense", parts),
            weights=Weights(**parts["weights"]),
        )


_PLAIN = ("documents", "chunks", "links", "dictionary", "synonyms")
