"""Chooses a provider for each need of an operation, and an order in which everything can be called."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from graph_build.apis.needs import NEEDED, UNNAMED
from graph_build.search.order import callable_order
from graph_build.search.scores import Scores, best

# A prerequisite ranks just behind what needs it, so it is left out only for an operation that matches as well.
DECAY = 0.99
# The prerequisites of one operation score alike. This only keeps them in the order in which they were declared.
TIE_BREAK = 1e-6
# How fast the second choice for a need falls behind the first.
RIVALRY = 2.0


class Need(NamedTuple):
    """`name` is that of an input, or "". The providers are rows of operations, the most appealing first."""

    name: str
    urgency: float
    providers: list[int]
    appeals: list[float]


def group_needs(table: pl.DataFrame, operations: int) -> list[list[Need]]:
    needs: list[list[Need]] = [[] for _ in range(operations)]
    grouped = table.group_by("target", "need", maintain_order=True).agg(pl.col("urgency").first(), "source", "appeal")
    for target, name, *rest in grouped.iter_rows():
        needs[target].append(Need("" if name.startswith(UNNAMED) else name, *rest))
    return needs


class Plan:
    """The choices for one request. `fit` says how much the request speaks for each operation as a provider."""

    def __init__(self, needs: Sequence[Sequence[Need]], fit: Scores | None = None) -> None:
        self._needs, self._fit = needs, fit
        self._ranked: dict[int, list[tuple[Need, list[tuple[float, int]]]]] = {}
        # For an operation that the graph lifted: the one that it was lifted for.
        self.lifted_by: dict[int, int] = {}

    def _choices(self, row: int) -> list[tuple[Need, list[tuple[float, int]]]]:
        if row not in self._ranked:
            self._ranked[row] = [(need, self._rank(need)) for need in self._needs[row]]
        return self._ranked[row]

    def _rank(self, need: Need) -> list[tuple[float, int]]:
        appeals = need.appeals
        if self._fit is not None and len(appeals) > 1:
            appeals = (self._fit[need.providers] * appeals).tolist()
        return sorted(zip(appeals, need.providers, strict=True), key=lambda choice: -choice[0])

    def chosen(self, row: int) -> list[tuple[str, int]]:
        """The name and the provider of each pressing need."""
        return [(need.name, ranked[0][1]) for need, ranked in self._choices(row) if need.urgency >= NEEDED]

    def order(self, goals: Iterable[int]) -> list[int]:
        """The goals and all that they need, each after its providers. A cycle is cut where it closes."""
        return callable_order(goals, lambda row: [provider for _, provider in self.chosen(row)])

    def spread(self, relevance: Scores, together: Mapping[int, Sequence[tuple[int, float]]], count: int) -> Scores:
        """Lifts what the best `count` operations need, or are used with. Nothing overtakes what lifted it."""
        scores = relevance.copy()
        waiting = [(-float(scores[row]), row) for row in best(scores, count).tolist()]
        done: set[int] = set()

        def lift(row: int, score: float, cause: int) -> None:
            if score > scores[row] and row not in done:
                scores[row], self.lifted_by[row] = score, cause
                heapq.heappush(waiting, (-score, row))

        while waiting and len(done) < count:
            negative, goal = heapq.heappop(waiting)
            if goal in done:
                continue
            done.add(goal)
            score = -negative * DECAY
            for place, (_, row) in enumerate(self.chosen(goal)):
                lift(row, score * (1 - TIE_BREAK * place), goal)
            for need, ranked in self._choices(goal):
                for appeal, row in ranked[need.urgency >= NEEDED : count]:
                    lift(row, score * need.urgency * (appeal / ranked[0][0]) ** RIVALRY, goal)
            for row, share in together.get(goal, ()):
                lift(row, score * share, goal)
        return scores
