"""Chooses a provider for each need, and an order in which everything can be called."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import polars as pl

from graph_build.apis.needs import NEEDED


class Need(NamedTuple):
    """`name` is that of an input, or "". The providers are rows of operations, the most appealing first."""

    name: str
    urgency: float
    providers: list[int]
    appeals: list[float]


Choose = Callable[[int], Sequence[int]]


def group_needs(table: pl.DataFrame, operations: int) -> list[list[Need]]:
    needs: list[list[Need]] = [[] for _ in range(operations)]
    grouped = table.group_by("target", "need", maintain_order=True).agg(pl.col("urgency").first(), "source", "appeal")
    for target, name, *rest in grouped.iter_rows():
        needs[target].append(Need("" if name.startswith("#") else name, *rest))
    return needs


def pressing(needs: Iterable[Need]) -> list[Need]:
    return [need for need in needs if need.urgency >= NEEDED]


def callable_order(goals: Iterable[int], providers: Choose) -> list[int]:
    """The goals and all that they need, each after its providers. A cycle is cut where it closes."""
    order: list[int] = []
    seen: set[int] = set()
    stack = [(-1, iter(goals))]
    while stack:
        row, waiting = stack[-1]
        for provider in waiting:
            if provider not in seen:
                seen.add(provider)
                stack.append((provider, iter(providers(provider))))
                break
        else:
            order.append(row)
            stack.pop()
    return order[:-1]
