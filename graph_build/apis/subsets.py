"""Small connected sets of operations, from which requests that need several tools can be written."""

import random
from typing import Any, Literal

import polars as pl

from graph_build.sources.apis.operation import PAIR

Shape = Literal["chain", "fork", "collider"]
TRIES_PER_SUBSET = 200

_Edge = dict[str, str]


def sample_subsets(edges: pl.DataFrame, shape: Shape, size: int, count: int, seed: int) -> list[dict[str, Any]]:
    """Up to `count` different subsets, each with its `apis` in a callable order and the `edges` between them.

    In a chain each feeds the next, in a fork the first feeds all others, and in a collider all feed the last, each a
    different input.
    """
    hub_end, far_end = ("target_api", "source_api") if shape == "collider" else ("source_api", "target_api")
    around: dict[str, list[_Edge]] = {}
    for edge in edges.select(PAIR).sort(PAIR).iter_rows(named=True):
        around.setdefault(edge[hub_end], []).append(edge)
    spoke = "input_param" if shape == "collider" else far_end
    starts = [api for api, own in around.items() if shape == "chain" or len({edge[spoke] for edge in own}) >= size - 1]
    chance = random.Random(seed)
    found: dict[frozenset[str], dict[str, Any]] = {}
    for _ in range(TRIES_PER_SUBSET * count if starts else 0):
        apis: list[str] = [chance.choice(starts)]
        taken: list[_Edge] = []
        while len(apis) < size:
            used = {edge[spoke] for edge in taken}
            own = around.get(apis[-1 if shape == "chain" else 0], [])
            if not (free := [edge for edge in own if edge[far_end] not in apis and edge[spoke] not in used]):
                break
            taken.append(chance.choice(free))
            apis.append(taken[-1][far_end])
        else:
            order = [*apis[1:], apis[0]] if shape == "collider" else apis
            found.setdefault(frozenset(apis), {"shape": shape, "apis": order, "edges": taken})
        if len(found) == count:
            break
    return list(found.values())
