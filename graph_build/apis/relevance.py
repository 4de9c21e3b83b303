"""How well each operation matches a request, before the graph has a say."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graph_build.apis.glossary import gloss
from graph_build.apis.index import action_term, plain_words, subject_term, terms
from graph_build.apis.vocabulary import ACTION_OF
from graph_build.errors import GraphBuildError
from graph_build.kind import Embed
from graph_build.search.dense import DenseIndex, Vectors
from graph_build.search.identifiers import stem
from graph_build.search.lexical import TokenIndex, rarity
from graph_build.search.packing import within
from graph_build.search.scores import Scores, scaled

# Against a word of the request: a common verb, as itself and as a kind of operation; a word as what one is about.
ACTION_WEIGHT, SUBJECT_WEIGHT = 0.6, 0.5
DENSE_WEIGHT = 1.25
# A word also stands for the nearest words of the collection, as "born" does for `birthday`.
SYNONYMS, SYNONYM_WEIGHT, MIN_CLOSENESS = 4, 0.8, 0.25
TYPICAL_IMPACT = 0.7
MAX_WORDS = 40
# Each step of a request with several is matched by itself, so that the wordiest does not take every place.
CLAUSE_WEIGHT, MAX_CLAUSES, MIN_CLAUSE_LENGTH = 0.8, 8, 3
_ACTION_TERMS = frozenset(map(action_term, ACTION_OF.values()))
# They say how many are wanted, and not of what.
_QUANTIFIERS = frozenset(terms("all every each"))
_CLAUSE = re.compile(
    r"[.?!;]\s|,\s(?=[a-z]{2})|\s(?:and then|then|and|after that|finally|also|그리고)\b|(?:하고|한 뒤|한 후)\s"
)


@dataclass
class Relevance:
    """The scores after each stage, with 1 for the best."""

    stages: dict[str, Scores]
    confidence: float
    degraded: list[str] = field(default_factory=list)


class Matcher:
    def __init__(self, parts: Mapping[str, Any], embed: Embed | None) -> None:
        self._lexical = TokenIndex.of(within("lexical", parts))
        self._dense = DenseIndex(dense) if (dense := within("dense", parts)) else None
        self._embed = embed
        if self._dense:
            self._words, self._word_vectors = list(map(stem, parts["words"])), parts["word_vectors"].astype(np.float32)

    def match(self, question: str) -> Relevance:
        clauses = [clause.strip() for clause in _CLAUSE.split(question) if len(clause.split()) >= MIN_CLAUSE_LENGTH]
        texts = [question, *clauses[:MAX_CLAUSES]] if len(clauses) > 1 else [question]
        weights = list(map(_weighted_terms, texts))
        lexical = list(map(self._score, weights))
        # A half when the best match is worth as much as one word that a single operation has in its name.
        confidence = 1 - 0.5 ** float(lexical[0].max() / (TYPICAL_IMPACT * rarity(np.array(1), len(lexical[0]))))
        found = Relevance({"lexical": _merged(lexical)}, confidence)
        if self._dense and self._embed:
            glossed = [f"{text} {gloss(text)}".strip() for text in texts]
            asked = list(dict.fromkeys(plain_words(question)))[:MAX_WORDS]
            try:
                vectors = self._embed(glossed)
                dense = [self._dense.score(vector) for vector in vectors]
                synonyms = self._synonyms(asked, self._embed(asked)) if asked and self._words else {}
            except GraphBuildError as error:
                found.degraded.append(f"Ranked without embeddings. {error}")
                found.stages["dense"] = found.stages["lexical"]
            else:
                widened = [self._score(_widened(own, synonyms)) for own in weights]
                mixed = [scaled(one) + DENSE_WEIGHT * scaled(other) for one, other in zip(widened, dense, strict=True)]
                found.stages["dense"] = _merged(mixed)
        return found

    def _score(self, weights: Mapping[str, float]) -> Scores:
        """The right kind of operation is no match unless a word matches too."""
        actions = {term: weight for term, weight in weights.items() if term in _ACTION_TERMS}
        scores = self._bm25({term: weight for term, weight in weights.items() if term not in actions})
        return scores + self._bm25(actions) * (scores > 0) if actions else scores

    def _bm25(self, weights: Mapping[str, float]) -> Scores:
        columns, postings = self._lexical.columns, self._lexical.postings
        known = [term for term in weights if term in columns]
        features = np.array([columns[term] for term in known], np.intp)
        return postings.score(features, postings.rarity(features) * [weights[term] for term in known])

    def _synonyms(self, words: Sequence[str], vectors: Vectors) -> dict[str, dict[str, float]]:
        cosines = vectors @ self._word_vectors.T
        # Models differ in how alike they find unrelated words, so closeness starts from there.
        usual = np.median(cosines, axis=1, keepdims=True)
        closeness = (cosines - usual) / np.maximum(1 - usual, 1e-6)
        nearest = np.argsort(-closeness, axis=1, kind="stable")[:, :SYNONYMS]
        return {
            stem(word): {self._words[at]: float(row[at]) for at in near[::-1] if row[at] >= MIN_CLOSENESS}
            for word, row, near in zip(words, closeness, nearest, strict=True)
        }


def _weighted_terms(text: str) -> dict[str, float]:
    weights = {}
    for term in terms(text):
        if term in _QUANTIFIERS:
            continue
        weights[term], weights[subject_term(term)] = 1.0, SUBJECT_WEIGHT
        if term in ACTION_OF:
            weights[term] = weights[action_term(ACTION_OF[term])] = ACTION_WEIGHT
    return weights


def _widened(weights: Mapping[str, float], synonyms: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    widened = dict(weights)
    for term in weights:
        for synonym, closeness in synonyms.get(term, {}).items():
            widened[synonym] = max(widened.get(synonym, 0), SYNONYM_WEIGHT * closeness)
    return widened


def _merged(scores: Sequence[Scores]) -> Scores:
    merged = scaled(scores[0])
    for clause in scores[1:]:
        merged = np.maximum(merged, CLAUSE_WEIGHT * scaled(clause))
    return merged
