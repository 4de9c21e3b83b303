"""Finds the operations that a request is about, and those that have to be called before them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from graph_build.apis import vocabulary as v
from graph_build.apis.glossary import gloss
from graph_build.apis.index import SEARCH, VERSION, action_term, terms
from graph_build.apis.planning import callable_order, group_needs, pressing
from graph_build.config import Collection
from graph_build.kind import Models
from graph_build.search.dense import DenseIndex
from graph_build.search.lexical import TokenIndex
from graph_build.search.packing import unpack, within
from graph_build.search.results import GRAPH_STAGE, Evidence, Hit, Result
from graph_build.search.scores import best, scaled
from graph_build.search.trace import conclude

DENSE_WEIGHT = 1.0
CLAUSE_WEIGHT = 0.9
SHARPNESS = 4.0
SEEDS = 10
HOPS = 3
DECAY = 0.95
FOCUS = 2.0
FLOOR = 0.3
NAME_BOOST = 4.0
TOGETHER = 1.0
MAX_CLAUSES = 8
_CLAUSE = re.compile(r"[.?!;]\s+|,?\s+(?:and then|then|and|after that|finally|also|그리고)\b,?\s+|(?<=하고)\s+")
_PROPER_NAME = re.compile(r"""(?<=[a-z,] )["']?[A-Z][a-z]+|"[^"]+\"""")


class ApiRanker:
    def __init__(self, artefacts: Mapping[str, bytes], _: Collection, models: Models) -> None:
        parts = unpack(artefacts, SEARCH, VERSION)
        self._artefacts, self._embed = artefacts, models.embed_queries
        self._documents: pl.DataFrame = parts["documents"]
        self._ids, self._titles, self._texts = (self._documents[name].to_list() for name in ("id", "title", "text"))
        self._rows = {name: row for row, name in enumerate(self._ids)}
        self._lexical = TokenIndex.of(within("lexical", parts))
        self._dense = DenseIndex(dense) if (dense := within("dense", parts)) else None
        self._needs = group_needs(parts["needs"], len(self._ids))
        self._searches = parts["searches"].tolist()
        self._together = {
            row: (rows, weights)
            for row, rows, weights in parts["together"].group_by("target").agg("source", "weight").iter_rows()
        }

    def documents(self) -> pl.DataFrame:
        return self._documents

    def prerequisites(self, api: str) -> list[str]:
        order = callable_order(
            [self._rows[api]], lambda row: [need.providers[0] for need in pressing(self._needs[row])]
        )
        return [self._ids[row] for row in order[:-1]]

    def _terms(self, text):
        found = terms(text)
        return found + [action_term(v.ACTION_OF[word]) for word in found if word in v.ACTION_OF]

    def search(self, question: str, k: int, *, explain: bool = False) -> Result:
        clauses = [c for c in _CLAUSE.split(question) if len(c.split()) > 2][:MAX_CLAUSES]
        texts = [question, *clauses] if len(clauses) > 1 else [question]
        scores = [scaled(self._lexical.score(self._terms(text))) for text in texts]

        def merge(scores):
            return np.maximum(scores[0], CLAUSE_WEIGHT * np.max(scores[1:], axis=0)) if len(scores) > 1 else scores[0]

        stages = {"lexical": merge(scores)}
        if self._dense and self._embed:
            vectors = self._embed([f"{text} {gloss(text)}".strip() for text in texts])
            scores = [
                scaled(own + DENSE_WEIGHT * scaled(self._dense.score(vector))) for own, vector in zip(scores, vectors)
            ]
            stages["dense"] = merge(scores)
        relevance = merge(scores)
        fit = (FLOOR + relevance) ** FOCUS
        if _PROPER_NAME.search(question):
            fit = fit * np.where(self._searches, NAME_BOOST, 1)
        fit = fit.tolist()
        final = relevance**SHARPNESS
        seeds = best(relevance, SEEDS).tolist()
        frontier = {row: float(final[row]) for row in seeds}
        for row, mass in frontier.items():
            if row in self._together:
                rows, weights = self._together[row]
                final[rows] += TOGETHER * mass * np.array(weights)
        for _ in range(HOPS):
            reached = {}
            for row, mass in frontier.items():
                for need in self._needs[row]:
                    shares = [appeal * fit[p] for p, appeal in zip(need.providers, need.appeals)]
                    top = max(shares)
                    total = sum(shares)
                    for p, share in zip(need.providers, shares):
                        reached[p] = max(reached.get(p, 0), DECAY * mass * need.urgency * (share / top) ** 2)
            frontier = {p: m for p, m in reached.items() if m > 0.02}
            for p, m in frontier.items():
                final[p] = max(final[p], m)
        stages[GRAPH_STAGE] = final

        @cache
        def providers(row):
            return list(
                dict.fromkeys(
                    max(zip(need.providers, need.appeals), key=lambda pair: pair[1] * fit[pair[0]])[0]
                    for need in pressing(self._needs[row])
                )
            )

        def hit(row: int, score: float) -> Hit:
            before = [self._ids[at] for at in callable_order([row], providers)[:-1]]
            return Hit(self._ids[row], self._titles[row], self._texts[row], score, details={"prerequisites": before})

        result = conclude(stages, k, self._ids, hit, explain=explain)
        order = callable_order([self._rows[h.id] for h in result.hits], providers)
        return replace(result, confidence=1.0, details={"order": [self._ids[row] for row in order]})

    def evidence(self, question: str, k: int) -> Evidence:
        return Evidence(self.search(question, k))
