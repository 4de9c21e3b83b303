"""The entity graph at search time: from a question's terms, through their neighbours, to the chunks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from graph_build.faq.ranking.lexicon import spread
from graph_build.graph import Graph
from graph_build.korean.keys import term_keys
from graph_build.search.lexical import FULL_IMPACT, Postings
from graph_build.search.packing import nest, within
from graph_build.search.pagerank import pagerank
from graph_build.search.scores import Rows, Scores

NEIGHBOURS = 10
# A neighbour says much less about a passage than the entity that the question names.
RESTART = 0.85
STEPS = 3


class Activation(NamedTuple):
    """The entities that a question names, those and their neighbours in order, and the PageRank of each."""

    seeds: Rows
    entities: Rows
    ranks: Scores


def weight_postings(features: Any, rows: Any, weights: Any, shape: tuple[int, int]) -> Postings:
    return Postings.of(sparse.csr_array((np.asarray(weights, np.float32), (features, rows)), shape))


@dataclass(frozen=True)
class EntityGraph:
    entities: pl.DataFrame  # label, hub
    names: pl.DataFrame  # key, entity: every spelling, aliases included
    mentions: Postings  # entity to chunks, without hubs
    neighbours: Postings  # entity to its strongest CO_OCCURS, without hubs
    relations: pl.DataFrame  # source, target, kind, weight, properties

    @classmethod
    def build(cls, graph: Graph, chunk_nodes: NDArray[np.integer]) -> Self:
        """`chunk_nodes` gives each chunk's row among the graph's nodes."""
        entities = graph.nodes.with_row_index("node").filter(pl.col("kind") == "Entity").with_row_index("entity")
        number = np.zeros(graph.nodes.height, np.int32)
        number[chunk_nodes], number[entities["node"].to_numpy()] = np.arange(len(chunk_nodes)), entities["entity"]
        hub, count = graph.nodes["hub"].to_numpy(), entities.height

        def ends(kind: str) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
            edges = graph.edges.lazy().filter(pl.col("kind") == kind).select("source", "target", "weight").collect()
            source, target, weight = (column.to_numpy() for column in edges)
            kept = ~hub[target] & ~hub[source]
            return number[source[kept]], number[target[kept]], weight[kept]

        chunk, entity, salience = ends("MENTIONS")
        source, target, weight = ends("CO_OCCURS")
        order = np.argsort(source - weight / 2, kind="stable")
        strong = order[np.arange(len(order)) - np.searchsorted(source, source) < NEIGHBOURS]

        listed = entities.filter(~pl.col("properties").str.contains('"aliases":[]', literal=True))
        decoded = pl.col("properties").str.json_decode(pl.Struct({"aliases": pl.List(pl.String)}))
        aliases = listed.select("entity", decoded.struct.field("aliases")).explode("aliases")
        # Where a synonym gave an entity its key, the label is another name.
        renamed = pl.col("id") != "entity:" + pl.col("label").str.replace_all(" ", "", literal=True)
        spellings = pl.concat([entities.filter(renamed).select("entity", aliases="label"), aliases])
        keys = entities.select(key=pl.col("id").str.strip_prefix("entity:"), entity="entity")
        names = pl.concat([keys, spellings.select(term_keys(spellings["aliases"]), "entity")])

        stated = graph.edges.filter(pl.col("properties").is_not_null())
        relations = stated.with_columns(
            source=number[stated["source"].to_numpy()],
            target=number[stated["target"].to_numpy()],
            # A class list quotes no sentence.
            properties=pl.when(pl.col("kind") != "IS_A").then("properties"),
        )
        return cls(
            entities.select("label", "hub"),
            names.unique("key", keep="first", maintain_order=True),
            weight_postings(entity, chunk, salience, (count, len(chunk_nodes))),
            weight_postings(source[strong], target[strong], weight[strong], (count, count)),
            relations,
        )

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return dict(zip(self.names["key"].to_list(), self.names["entity"].to_list(), strict=True))

    def link(self, names: Sequence[str]) -> Rows:
        """The entities that have any of these keys, hubs too."""
        known = self._by_key
        return np.array(sorted({known[name] for name in names if name in known}), np.intp)

    def activate(self, names: Sequence[str]) -> Activation:
        """Personalised PageRank among the named entities and their neighbours. Hubs, having no postings, stay out."""
        linked, starts = self.link(names), self.neighbours.starts
        seeds = linked[self.mentions.starts[linked + 1] > self.mentions.starts[linked]]
        near = self.neighbours.rows[spread(starts[seeds], starts[seeds + 1] - starts[seeds])]
        entities = np.union1d(seeds, near).astype(np.intp)
        degrees = starts[entities + 1] - starts[entities]
        edges = spread(starts[entities], degrees)
        reached = entities.searchsorted(self.neighbours.rows[edges])
        inside = entities.take(reached, mode="clip") == self.neighbours.rows[edges]
        flows = np.zeros((len(entities), len(entities)))
        leaving = np.repeat(np.arange(len(entities)), degrees)
        flows[reached[inside], leaving[inside]] = self.neighbours.impacts[edges[inside]]
        start = np.zeros(len(entities))
        start[entities.searchsorted(seeds)] = 1
        # Weak ties pass on less than all, and the rest returns to the seeds.
        return Activation(
            seeds, entities, pagerank(flows / np.maximum(flows.sum(0), FULL_IMPACT), start, RESTART, STEPS)
        )

    def score(self, activation: Activation) -> Scores:
        """For each chunk, from 0 to 1. One entity alone is weaker evidence than several."""
        named = len(activation.seeds)
        return self.mentions.score(activation.entities, activation.ranks * named / (named + 1))

    def path(self, activation: Activation, chunk: int) -> list[str]:
        """The walk that brought a chunk most of its score, up to the edge that reaches it."""
        gains = [rank * _impact(self.mentions, at, chunk) for at, rank in zip(*activation[1:], strict=True)]
        if not any(gains):
            return []
        entity, labels = int(activation.entities[np.argmax(gains)]), self.entities["label"]
        steps = [labels[entity], "MENTIONS"]
        if entity in activation.seeds:
            return steps
        seed = max(activation.seeds.tolist(), key=lambda seed: _impact(self.neighbours, seed, entity))
        return [labels[seed], "CO_OCCURS", *steps]

    def parts(self) -> dict[str, Any]:
        tables = {"entities": self.entities, "names": self.names, "relations": self.relations}
        return tables | nest("mentions", self.mentions.parts()) | nest("neighbours", self.neighbours.parts())

    @classmethod
    def of(cls, parts: Mapping[str, Any]) -> Self:
        mentions, neighbours = (Postings(**within(name, parts)) for name in ("mentions", "neighbours"))
        return cls(parts["entities"], parts["names"], mentions, neighbours, parts["relations"])


def _impact(postings: Postings, feature: int, row: int) -> int:
    span = slice(*postings.starts[feature : feature + 2])
    return int(postings.impacts[span][postings.rows[span] == row].sum())
