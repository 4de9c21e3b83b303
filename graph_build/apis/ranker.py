"""Finds the operations that a request is about, and those that have to be called before them."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from graph_build.apis.index import SEARCH, VERSION
from graph_build.apis.planning import Plan, group_needs
from graph_build.apis.relevance import Matcher
from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.kind import Models
from graph_build.search.packing import unpack
from graph_build.search.results import GRAPH_STAGE, Evidence, Fact, Hit, Result
from graph_build.search.selection import cut
from graph_build.search.trace import conclude

# Relevance to this power is roughly the chance that an operation is wanted, which prerequisites then inherit.
SHARPNESS = 3.0
# A provider that shares no word with the request keeps this much relevance.
FLOOR, FOCUS = 0.4, 2.0
# A request that names something needs that name looked up, so providers that take a text are preferred.
LOOKUP_BOOST = 6.0
# An operation that is often used needs less of a match. The best match stays the best.
FAMILIARITY = 0.25
MIN_SPREAD = 10
# A request that is an operation's very id or title means that one. The others keep this much of their relevance.
UNNAMED = 0.9
_PROPER_NAME = re.compile(r"""(?<=[a-z,] )["']?[A-Z][a-z]|["“'‘][^"“”'‘’]{2,80}["”'’](?![a-z])""")


def _spelling(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


class ApiRanker:
    def __init__(self, artefacts: Mapping[str, bytes], _: Collection, models: Models) -> None:
        parts = unpack(artefacts, SEARCH, VERSION)
        self._documents: pl.DataFrame = parts["documents"]
        self._ids, self._titles, self._texts = (self._documents[name].to_list() for name in ("id", "title", "text"))
        self._rows = {name: row for row, name in enumerate(self._ids)}
        self._named: dict[str, set[int]] = {}
        for row, names in enumerate(zip(self._ids, self._titles, strict=True)):
            for name in filter(None, map(_spelling, names)):
                self._named.setdefault(name, set()).add(row)
        self._matcher = Matcher(parts, models.embed_queries)
        self._needs = group_needs(parts["needs"], len(self._ids))
        self._doubt = 1 / (1 + FAMILIARITY * parts["uses"] / (parts["uses"].mean() + 1))
        self._lookup_boost = np.where(parts["looks_up"], LOOKUP_BOOST, 1)
        self._together: dict[int, list[tuple[int, float]]] = {}
        for row, other, share in parts["together"].iter_rows():
            self._together.setdefault(row, []).append((other, share))

    def documents(self) -> pl.DataFrame:
        return self._documents

    def prerequisites(self, api: str) -> list[str]:
        """All that the operation needs by the graph's REQUIRES edges, in a callable order."""
        if api not in self._rows:
            raise InputError(f'There is no operation "{api}". Use an id that a search shows, such as "{self._ids[0]}".')
        return self._names(Plan(self._needs).order([self._rows[api]])[:-1])

    def search(self, question: str, k: int, *, explain: bool = False) -> Result:
        return self._search(question, k, explain)[0]

    def evidence(self, question: str, k: int) -> Evidence:
        """The close matches, and what each of them needs first."""
        result, plan = self._search(question, k, explain=False)
        hits = cut(result.hits)
        order = plan.order(self._rows[hit.id] for hit in hits)
        facts = [
            Fact("REQUIRES", f"{self._ids[row]} needs {self._ids[provider]} first" + (name and f", for {name}"))
            for row in order
            for name, provider in plan.chosen(row)
        ]
        return Evidence(replace(result, hits=hits, details={"order": self._names(order)}), facts)

    def _search(self, question: str, k: int, explain: bool) -> tuple[Result, Plan]:
        matched = self._matcher.match(question)
        if named := list(self._named.get(_spelling(question), ())):
            for scores in matched.stages.values():
                scores *= UNNAMED
                scores[named] = 1
        *_, relevance = matched.stages.values()
        relevance = relevance**self._doubt
        fit = (FLOOR + relevance) ** FOCUS
        plan = Plan(self._needs, fit * self._lookup_boost if _PROPER_NAME.search(question) else fit)
        scores = plan.spread(relevance**SHARPNESS, self._together, max(k, MIN_SPREAD))

        def hit(row: int, score: float) -> Hit:
            details = {"prerequisites": self._names(plan.order([row])[:-1])}
            path = self._path(plan, row) if explain else ()
            return Hit(self._ids[row], self._titles[row], self._texts[row], score, path=path, details=details)

        result = conclude(matched.stages | {GRAPH_STAGE: scores}, k, self._ids, hit, explain=explain)
        order = {"order": self._names(plan.order(self._rows[found.id] for found in result.hits))}
        return replace(result, confidence=matched.confidence, degraded=matched.degraded, details=order), plan

    def _path(self, plan: Plan, row: int) -> list[str]:
        """From an operation that matched to this one, if the graph lifted it."""
        path, seen = [self._ids[row]], {row}
        while (cause := plan.lifted_by.get(row, row)) not in seen:
            feeds = any(row in need.providers for need in self._needs[cause])
            required = any(provider == row for _, provider in plan.chosen(cause))
            path[:0] = self._ids[cause], "REQUIRES" if required else "FED_BY" if feeds else "USED_WITH"
            seen.add(row := cause)
        return path if len(path) > 1 else []

    def _names(self, rows: list[int]) -> list[str]:
        return [self._ids[row] for row in rows]
