"""The stages that score one query, from words to the graph. Search and calibration both go through them."""

from functools import cached_property

import numpy as np

from graph_build.faq.ranking.citations import Citations, Lead
from graph_build.faq.ranking.entities import Activation, EntityGraph
from graph_build.faq.ranking.index import Weights
from graph_build.faq.ranking.passages import Passages
from graph_build.faq.ranking.query import Query
from graph_build.faq.ranking.rerank import rerank
from graph_build.search.results import GRAPH_STAGE
from graph_build.search.scores import Scores, best, scaled

CANDIDATES = 30
DENSE_CANDIDATES = 10


class Scoring:
    """`nearness` is each chunk's dense score, if there is one, and `bonus` each document's for quoted phrases."""

    def __init__(self, passages: Passages, graph: EntityGraph, query: Query, nearness: Scores | None = None) -> None:
        self._passages, self._graph, self.query = passages, graph, query
        self.chunks = passages.score(query)
        self.lexical = passages.by_document(self.chunks)
        self.nearness = np.zeros_like(self.chunks) if nearness is None else scaled(nearness)
        self.dense = np.zeros_like(self.lexical) if nearness is None else passages.by_document(self.nearness)
        self.bonus: Scores | float = 0.0

    @cached_property
    def reranked(self) -> Scores:
        documents = best(self.lexical + self.bonus, CANDIDATES)
        if self.dense.any():
            documents = np.union1d(documents, best(self.dense, DENSE_CANDIDATES))
        chunks = np.array([self._passages.best_chunk(self.chunks, row) for row in documents.tolist()], np.intp)
        return rerank(self._passages, self.query, self.lexical, documents, chunks)

    @cached_property
    def activation(self) -> Activation:
        return self._graph.activate(self.query.names)

    @cached_property
    def mentions(self) -> Scores:
        return self._graph.score(self.activation)

    @cached_property
    def entities(self) -> Scores:
        return self._passages.by_document(self.mentions)

    def stages(self, weights: Weights, citations: Citations) -> tuple[dict[str, Scores], dict[int, Lead]]:
        """Every document's score after each stage, and the citations that were followed."""
        stages = {"lexical": self.lexical + self.bonus, "rerank": self.reranked + self.bonus}
        stages["dense"] = scores = stages["rerank"] + weights.dense * self.dense if weights.dense else stages["rerank"]
        if weights.entities:
            scores = scores + weights.entities * self.entities
        stages[GRAPH_STAGE], leads = citations.follow(scores, self.lexical, weights.citations)
        return stages, leads
