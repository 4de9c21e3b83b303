"""Scores are dense arrays with an entry for every document, in which zero means that it was not found."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]
Rows = NDArray[np.intp]


def best(scores: Scores, k: int) -> Rows:
    """The rows of the `k` highest scores above zero, best first. Of equal ones, the earlier row comes first."""
    floor = np.partition(scores, -k)[-k] if k < len(scores) else 0
    rows = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    return rows[np.argsort(-scores[rows], kind="stable")[:k]]


def scaled(scores: Scores) -> Scores:
    """As shares of the best score. The floor is zero and not the lowest match, so a lone match keeps its score."""
    top = scores.max(initial=0)
    return np.maximum(scores, 0) / top if top > 0 else np.zeros_like(scores)


def fuse(weighted: Iterable[tuple[float, Scores]]) -> Scores:
    """The weighted sum of several signals, each scaled for this question."""
    total: Scores = np.sum([weight * scaled(scores) for weight, scores in weighted], axis=0)
    return total
