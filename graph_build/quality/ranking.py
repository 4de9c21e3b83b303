"""What the golden questions say about a build: beside the live one, and with its graph beside without."""

import numpy as np
from numpy.typing import NDArray

from graph_build.quality.evidence import Measurement
from graph_build.search.evaluation import Evaluation, margin_of_error
from graph_build.search.results import GRAPH_STAGE


def measure_ranking(new: Evaluation, live: Evaluation | None) -> dict[str, Measurement]:
    """Both evaluations are of the same golden set."""
    total = len(new.questions) + len(new.unanswerable)
    taken = {"golden_unanswerable": Measurement(len(new.unanswerable) / total, new.unanswerable, total)}
    if new.questions:
        taken["golden_mrr"] = Measurement(round(float(new.final.mean()), 4))
        names = list(new.stages)
        if GRAPH_STAGE in names[1:]:
            before, after = (new.stages[name] for name in (names[names.index(GRAPH_STAGE) - 1], GRAPH_STAGE))
            taken["graph_ranking_loss"] = _loss(new, before.reciprocal_ranks, after.reciprocal_ranks)
    if live and live.questions:
        # A question whose answer has left the corpus now counts as a miss.
        now = dict(zip(new.questions, new.final, strict=True))
        taken["ranking_loss"] = _loss(live, live.final, np.array([now.get(text, 0.0) for text in live.questions]))
    return taken


def _loss(asked: Evaluation, before: NDArray[np.float64], after: NDArray[np.float64]) -> Measurement:
    """The part of the fall in MRR that chance does not explain."""
    fall = float((before - after).mean()) - margin_of_error(before - after)
    fallen = [f"{row['question']} (#{row['before']} → #{row['after'] or '-'})" for row in asked.broken(before, after)]
    return Measurement(round(max(fall, 0.0), 4), fallen)
