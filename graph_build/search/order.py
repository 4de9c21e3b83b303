"""The order in which tools or skills that need each other can be used."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse


def cycles(needs: Sequence[tuple[int, int]], nodes: int) -> list[list[int]]:
    """The groups of rows that need each other, directly or not."""
    from scipy.sparse.csgraph import connected_components

    sources, targets = np.array(needs, np.int32).reshape(-1, 2).T
    matrix = sparse.csr_array((np.ones(len(needs)), (sources, targets)), (nodes, nodes))
    groups = defaultdict(list)
    for row, group in enumerate(connected_components(matrix, connection="strong")[1].tolist()):
        groups[group].append(row)
    return [rows for rows in groups.values() if len(rows) > 1]


def callable_order(goals: Iterable[int], providers: Callable[[int], Sequence[int]]) -> list[int]:
    """The goals and all that they need, each after what it needs. A cycle is cut where it was entered."""
    ordered, seen = [], set()
    stack = [(-1, iter(goals))]
    while stack:
        row, waiting = stack[-1]
        if (needed := next((other for other in waiting if other not in seen), None)) is None:
            ordered.append(row)
            stack.pop()
        else:
            seen.add(needed)
            stack.append((needed, iter(providers(needed))))
    return ordered[:-1]
