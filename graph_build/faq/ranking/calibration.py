"""Gives the dense and graph signals the weight that they earn on this corpus, which may be none."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from graph_build.faq.ranking.citations import Citations
from graph_build.faq.ranking.index import Index, Weights
from graph_build.faq.ranking.probes import make_probes
from graph_build.faq.ranking.query import make_query
from graph_build.faq.ranking.ranker import MAX_QUESTION_CHARACTERS, reader_for
from graph_build.faq.ranking.scoring import Scoring
from graph_build.faq.ranking.wording import alternatives
from graph_build.faq.text.sequence import WordSequence
from graph_build.kind import Models
from graph_build.search.dense import DenseIndex, dense_parts
from graph_build.search.evaluation import DEPTH, margin_of_error
from graph_build.search.golden import Question
from graph_build.search.results import GRAPH_STAGE
from graph_build.search.scores import best

# Fewer questions than this can show nothing.
MIN_QUESTIONS = 20
MAX_GOLDEN = 500
TRIED = {"dense": (0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28), "entities": (0.05, 0.1, 0.2)}
# A probe uses the corpus' own terms and must do without titles, so it flatters both signals. It may try only the
# least weight for entities, and what it finds counts half.
TRIED_ON_PROBES = TRIED | {"entities": (0.05,)}
PROBE_TRUST = 0.5
# Citations are followed unless golden questions speak against it. No probe needs two documents.
CITATION_WEIGHT = 25.0
# For a corpus that is too small to ask: enough to settle near ties, and to find something where no word matches.
UNTESTED_DENSE_WEIGHT = 0.02

Outcomes = NDArray[np.float64]


class Trial(NamedTuple):
    scoring: Scoring
    gold: NDArray[np.intp]


def _golden_trials(index: Index, questions: Sequence[Question], models: Models) -> Iterator[Trial]:
    read, others = reader_for(tuple(index.dictionary)).read, alternatives(index.synonyms)
    texts = [question.text[:MAX_QUESTION_CHARACTERS] for question in questions]
    rows = {key: row for row, key in enumerate(index.documents["id"].to_list())}
    for text, (_, gold), nearness in zip(texts, questions, _nearness(index.dense, texts, models), strict=True):
        query = make_query(read(text), index.passages.lexicon, others)
        yield Trial(Scoring(index.passages, index.graph, query, nearness), np.array([rows[key] for key in gold]))


def probe_trials(
    index: Index, sequence: WordSequence, words: pl.DataFrame, features: sparse.csr_array, models: Models
) -> Iterator[Trial]:
    probes = make_probes(index, sequence, words, features)
    if not probes or len(probes.questions) < MIN_QUESTIONS:
        return
    dense = dense_parts(models.embed_passages(probes.texts)) if models.embed_passages else {}
    nearnesses, others = _nearness(dense, [text for text, *_ in probes.questions], models), alternatives(index.synonyms)
    for (_, read, row), nearness in zip(probes.questions, nearnesses, strict=True):
        query = make_query(read, index.passages.lexicon, others)
        yield Trial(Scoring(probes.passages, probes.graph, query, nearness), np.array([row]))


def _nearness(dense: Any, texts: Sequence[str], models: Models) -> Iterator[Any]:
    if dense and models.embed_queries:
        return map(DenseIndex(dense).score, models.embed_queries(texts))
    return iter([None] * len(texts))


class _Contest(NamedTuple):
    """The documents that could reach a question's top ten: their signals (rerank, dense, entities), and the gold."""

    signals: NDArray[np.float64]
    gold: NDArray[np.bool_]

    def reciprocal_rank(self, weights: Weights) -> float:
        scores = np.dot((1, weights.dense, weights.entities), self.signals)
        ranks = np.flatnonzero(self.gold[best(scores, DEPTH)])
        return 1 / (int(ranks[0]) + 1) if len(ranks) else 0.0


def _contest(trial: Trial) -> _Contest:
    signals = (trial.scoring.reranked, trial.scoring.dense, trial.scoring.entities)
    rows = np.unique(np.concatenate([best(signal, 4 * DEPTH) for signal in signals]))
    return _Contest(np.array([signal[rows] for signal in signals]), np.isin(rows, trial.gold))


def _earned(contests: Sequence[_Contest], weights: Weights, signal: str, tried: Sequence[float]) -> tuple[float, float]:
    """The weight whose gain in MRR is surest, if one is beyond chance, and that gain."""

    def ranks(weight: float) -> Outcomes:
        return np.array([contest.reciprocal_rank(weights._replace(**{signal: weight})) for contest in contests])

    without = ranks(0)
    gains = {weight: ranks(weight) - without for weight in tried}
    surest = max(gains, key=lambda weight: gains[weight].mean() - margin_of_error(gains[weight]))
    gain = float(gains[surest].mean())
    return (surest if gain > margin_of_error(gains[surest]) else 0.0), gain


def _citation_gain(trial: Trial, citations: Citations) -> float:
    """In the reciprocal rank, plus one if all the answers are now found."""
    stages, _ = trial.scoring.stages(Weights(citations=CITATION_WEIGHT), citations)
    merits = []
    for name in ("rerank", GRAPH_STAGE):
        ranks = np.flatnonzero(np.isin(best(stages[name], DEPTH), trial.gold))
        merits.append(1 / (ranks[0] + 1) + (1 < len(ranks) == len(trial.gold)) if len(ranks) else 0)
    return float(merits[1] - merits[0])


def calibrate(
    index: Index, golden: Sequence[Question], probe: Callable[[], Iterator[Trial]], models: Models
) -> tuple[Weights, pl.DataFrame]:
    """The weights, and a table that says how each came about."""
    golden = [question for question in golden if question.gold]
    golden = golden[:: len(golden) // MAX_GOLDEN + 1] if len(golden) >= MIN_QUESTIONS else []
    citations, contests, followed = Citations(index.links), [], []
    for trial in _golden_trials(index, golden, models) if golden else probe():
        contests.append(_contest(trial))
        followed += [_citation_gain(trial, citations)] if golden and citations else []

    weights, gains = Weights(dense=UNTESTED_DENSE_WEIGHT * bool(index.dense)), {}
    for signal in ("dense", "entities")[not index.dense :] if contests else ():
        weight, gains[signal] = _earned(contests, weights, signal, (TRIED if golden else TRIED_ON_PROBES)[signal])
        weights = weights._replace(**{signal: weight if golden else PROBE_TRUST * weight})
    if citations:
        weights = weights._replace(citations=CITATION_WEIGHT * (sum(followed) >= 0))
        gains |= {"citations": float(np.mean(followed))} if followed else {}
    basis = "golden questions" if golden else "probes"
    rows = [
        (signal, weight, *((round(gains[signal], 4), basis, len(contests)) if signal in gains else (None, None, 0)))
        for signal, weight in weights._asdict().items()
    ]
    return weights, pl.DataFrame(rows, ["signal", "weight", "gain", "measured_on", "questions"], orient="row")
