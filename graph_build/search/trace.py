"""Turns the scores after each stage of one search into its result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from graph_build.search.results import Hit, Placing, Result
from graph_build.search.scores import Scores, best


def placing(scores: Scores, row: int) -> Placing:
    """Agrees with the order of `best`."""
    score = scores[row]
    ahead = (scores[:row] >= score).sum() + (scores[row:] > score).sum()
    return Placing(float(score), int(ahead) + 1 if score > 0 else None)


def conclude(
    stages: Mapping[str, Scores], k: int, ids: Sequence[str], hit: Callable[[int, float], Hit], *, explain: bool
) -> Result:
    """The best documents of the last stage. `hit(row, score)` describes one."""
    *_, final = stages.values()
    rows = best(final, k).tolist()
    hits = [hit(row, float(final[row])) for row in rows]
    if not explain:
        return Result(hits)
    hits = [
        replace(found, stages={name: placing(scores, row) for name, scores in stages.items()})
        for row, found in zip(rows, hits, strict=True)
    ]
    return Result(hits, stages={name: [ids[row] for row in best(scores, k)] for name, scores in stages.items()})
