"""How well a ranker does on golden questions, stage by stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph_build.search.golden import Question
from graph_build.search.results import Ranker

DEPTH = 10
# A change counts when it is this many standard errors from none, which chance alone does once in forty times.
STANDARD_ERRORS = 2


def margin_of_error(changes: NDArray[np.floating]) -> float:
    """How far the mean of these paired differences could be from zero by chance."""
    return STANDARD_ERRORS * float(np.sqrt(np.square(changes).sum())) / max(len(changes), 1)


@dataclass(frozen=True)
class Stage:
    """An entry for each question: the reciprocal rank of its first gold document, and whether all were found."""

    reciprocal_ranks: NDArray[np.float64]
    complete: NDArray[np.bool_]

    def figures(self) -> dict[str, float]:
        ranks = self.reciprocal_ranks
        columns = {"hit@1": ranks == 1, "hit@3": ranks >= 1 / 3, "mrr@10": ranks, "all@10": self.complete}
        return {name: round(float(column.mean()), 4) for name, column in columns.items()}


@dataclass(frozen=True)
class Evaluation:
    questions: Sequence[str]
    stages: Mapping[str, Stage]
    # The questions that no document answers. They are in no figure.
    unanswerable: Sequence[str]
    degraded: Sequence[str]

    @property
    def final(self) -> NDArray[np.float64]:
        """The reciprocal ranks after the last stage."""
        return [*self.stages.values()][-1].reciprocal_ranks if self.stages else np.zeros(0)

    def broken(self, before: NDArray[np.float64], after: NDArray[np.float64]) -> list[dict[str, Any]]:
        """The questions whose answer fell, the worst first. A rank of None is outside the top ten."""

        def rank(reciprocal: float) -> int | None:
            return round(1 / reciprocal) if reciprocal else None

        fallen = [at for at in np.argsort(after - before, kind="stable") if after[at] < before[at]]
        return [{"question": self.questions[at], "before": rank(before[at]), "after": rank(after[at])} for at in fallen]

    def as_json(self) -> dict[str, Any]:
        broke = {
            name: self.broken(self.stages[earlier].reciprocal_ranks, self.stages[name].reciprocal_ranks)
            for earlier, name in pairwise(self.stages)
        }
        stages = [
            {"stage": name, **stage.figures(), "broke": broke.get(name, [])} for name, stage in self.stages.items()
        ]
        notes = {"unanswerable": list(self.unanswerable), "degraded": list(self.degraded)}
        return {"questions": len(self.questions), "stages": stages, **notes}


def evaluate(ranker: Ranker, questions: Sequence[Question]) -> Evaluation:
    """The ranker must name the same stages for every question."""
    asked = [question for question in questions if question.gold]
    outcomes: dict[str, list[tuple[float, bool]]] = {}
    degraded: set[str] = set()
    for text, gold in asked:
        result = ranker.search(text, DEPTH, explain=True)
        degraded.update(result.degraded)
        for name, ids in result.stages.items():
            reciprocal = next((1 / rank for rank, found in enumerate(ids, 1) if found in gold), 0.0)
            outcomes.setdefault(name, []).append((reciprocal, gold <= set(ids)))
    stages = {name: Stage(*map(np.array, zip(*rows, strict=True))) for name, rows in outcomes.items()}
    unanswerable = [question.text for question in questions if not question.gold]
    return Evaluation([question.text for question in asked], stages, unanswerable, sorted(degraded))
