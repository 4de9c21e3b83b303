"""Follows citations from the best hits, since an article seldom answers without the one that it relies on."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from graph_build.faq.ranking.references import REFERENCES, Laws
from graph_build.search.scores import Scores, best

# The best hits lead on, and keep their places: what they bring comes after them.
LEADERS = 4
# Each step from a hit, and how often its other end is wanted, beside that of a citation.
STEPS = {"REFERS_TO": 1.0, "is cited by": 0.05, "is next to": 0.04}
# A hit's odds of being the answer grow by a factor of e with each 1 / SHARPNESS of score.
SHARPNESS = 35


class Lead(NamedTuple):
    source: int
    step: str


def link_table(citations: pl.DataFrame, laws: Laws) -> pl.DataFrame:
    """source, target, step and weight, sorted. A document's citations share its weight, as do those that cite it."""
    cited = citations.unique()
    rows = [pair for articles in laws.values() for pair in pairwise(articles[number] for number in sorted(articles))]
    beside = pl.DataFrame(rows, REFERENCES, orient="row")
    turned = {"source": "target", "target": "source"}
    share = 1 / (pl.len().over("source") + 1)
    parts = [
        cited.with_columns(weight=share),
        cited.select(**turned).with_columns(weight=share),
        pl.concat([beside, beside.select(**turned)]).with_columns(weight=1.0),
    ]
    links = pl.concat(
        part.with_columns(pl.col("weight") * weight, step=pl.lit(step))
        for part, (step, weight) in zip(parts, STEPS.items(), strict=True)
    )
    return links.sort("source", "target", "step")


class Citations:
    def __init__(self, links: pl.DataFrame) -> None:
        self._source, self._target, self._weight = (links[name].to_numpy() for name in ("source", "target", "weight"))
        self._step = links["step"].to_list()

    def __bool__(self) -> bool:
        return bool(self._step)

    def follow(self, scores: Scores, lexical: Scores, weight: float) -> tuple[Scores, dict[int, Lead]]:
        """The new scores, and for each document that gained, the step that gave it most."""
        if not (self and weight and len(leaders := best(scores, LEADERS))):
            return scores, {}
        ceiling = scores[leaders[-1]]
        spans = [np.arange(*self._source.searchsorted(np.array([row, row + 1], np.uint32))) for row in leaders]
        links = np.concatenate(spans)
        links = links[scores[self._target[links]] < ceiling]
        targets, slots = np.unique(self._target[links], return_inverse=True)
        # Among the articles that one cites, those that also match the question come first.
        match = np.sqrt(lexical[self._target[links]] / (lexical.max() or 1) + 0.05)
        flows = weight * self._weight[links] * match * np.exp(SHARPNESS * (scores[self._source[links]] - ceiling))
        # On this scale the last leader lies at infinity, so that no flow can lift a document past it.
        nearness = 1 / np.expm1(SHARPNESS * (ceiling - scores[targets])) + np.bincount(slots, flows)
        lifted = scores.copy()
        lifted[targets] = np.minimum(ceiling - np.log1p(1 / nearness) / SHARPNESS, np.nextafter(ceiling, 0))
        ordered = links[np.argsort(flows, kind="stable")].tolist()
        return lifted, {int(self._target[at]): Lead(int(self._source[at]), self._step[at]) for at in ordered}
