"""Personalised PageRank, in which relevance also flows against the direction of an edge."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse

from graph_build.search.scores import Scores

TOLERANCE = 1e-4
MAX_STEPS = 50


def transitions(edges: pl.DataFrame, nodes: int, reverse: Mapping[str, float]) -> sparse.csr_array:
    """Tᵀ for edges with a `source`, `target`, `kind` and `weight`.

    `reverse` gives the share of its weight that an edge of each kind has backwards. Other kinds have none.
    """
    source, target, weight = (edges[name].to_numpy() for name in ("source", "target", "weight"))
    backwards = weight * edges["kind"].replace_strict(dict(reverse), default=0.0, return_dtype=pl.Float64).to_numpy()
    leaves, reaches, flow = np.append(source, target), np.append(target, source), np.append(weight, backwards)
    outflow = np.bincount(leaves, flow, nodes)[leaves]
    kept = flow > 0
    return sparse.csr_array((flow[kept] / outflow[kept], (reaches[kept], leaves[kept])), shape=(nodes, nodes))


def pagerank(flows: sparse.csr_array | Scores, seeds: Scores, restart: float, steps: int = MAX_STEPS) -> Scores:
    """s = restart·p + (1 - restart)·Tᵀs, where p is `seeds` scaled to sum to 1. Dead ends lead back to the seeds."""
    if not (total := seeds.sum()):
        return np.zeros(len(seeds))
    start: Scores = seeds / total
    scores = start
    for _ in range(steps):
        moved = (1 - restart) * (flows @ scores)
        scores, before = moved + (1 - moved.sum()) * start, scores
        if np.abs(scores - before).sum() < TOLERANCE:
            break
    return scores
