"""Answers questions from an FAQ index."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import polars as pl

from graph_build.config import Collection
from graph_build.faq.ranking.citations import Citations, Lead
from graph_build.faq.ranking.compound import split_question
from graph_build.faq.ranking.facts import find_facts
from graph_build.faq.ranking.index import Index
from graph_build.faq.ranking.phrases import phrase_bonus, phrase_patterns
from graph_build.faq.ranking.query import make_query
from graph_build.faq.ranking.scoring import Scoring
from graph_build.faq.ranking.wording import alternatives
from graph_build.kind import Models
from graph_build.korean.reader import Reader, Word
from graph_build.search.dense import DenseIndex
from graph_build.search.results import GRAPH_STAGE, Evidence, Hit, Result
from graph_build.search.scores import Scores, best
from graph_build.search.selection import cut, diversify
from graph_build.search.trace import conclude

# The rest of a longer question is not read. It bounds the time that one search can take.
MAX_QUESTION_CHARACTERS = 2_000
# How much the whole question counts when a part's best document is chosen: a part may have lost its subject.
CONTEXT_WEIGHT = 0.5
# The evidence is chosen from this many more hits than it may hold.
SPARE_HITS = 10
# The log-odds that the best hit answers: a constant, its score, and the share of the question's nouns that are known.
CONFIDENCE = (-14.7, 29.0, 7.2)


@lru_cache(2)
def reader_for(dictionary: tuple[str, ...]) -> Reader:
    """Shared between builds, since Kiwi takes seconds to load."""
    reader = Reader(dictionary)
    reader.read("시작")
    return reader


class FaqRanker:
    def __init__(self, artefacts: Mapping[str, bytes], collection: Collection, models: Models) -> None:
        self._index = index = Index.open(artefacts)
        self._models = models
        self._ids = index.documents["id"].to_list()
        # A table would look its column up again for each cell.
        self._titles, self._texts = index.documents["title"], index.documents["text"]
        self._spans = index.chunks.to_numpy()
        self._alternatives = alternatives(index.synonyms)
        self._citations = Citations(index.links)
        self._dense = DenseIndex(index.dense) if index.weights.dense else None
        self._read = reader_for(tuple(index.dictionary)).read

    def documents(self) -> pl.DataFrame:
        return self._index.documents

    def search(self, question: str, k: int, *, explain: bool = False) -> Result:
        return self._search(question, k, explain)[0]

    def evidence(self, question: str, k: int) -> Evidence:
        result, names, wanted = self._search(question, k + SPARE_HITS, explain=False)
        # What answers another part of the question, or what the best hit cites, is wanted whatever its score.
        extra = [hit for hit in result.hits[1:] if hit.id in wanted][: k - 1]
        chosen = diversify([hit for hit in cut(result.hits) if hit not in extra], k - len(extra))
        hits = [hit for hit in result.hits if hit in chosen or hit in extra]
        return Evidence(replace(result, hits=hits), find_facts(self._index.graph, question, names, hits))

    def _search(self, question: str, k: int, explain: bool) -> tuple[Result, Sequence[str], set[str]]:
        index, question = self._index, question[:MAX_QUESTION_CHARACTERS]
        degraded: list[str] = []
        words, embed = self._read(question), self._models.embed_queries
        nearness = self._dense.ask(embed, question, degraded) if self._dense and embed else None
        query = make_query(words, index.passages.lexicon, self._alternatives)
        scoring = Scoring(index.passages, index.graph, query, nearness)
        if phrases := phrase_patterns(question):
            scoring.bonus = phrase_bonus(phrases, index.documents, scoring.lexical)
        stages, leads = scoring.stages(index.weights, self._citations)
        if not index.dense:
            del stages["dense"]
        parts = split_question(question, words, self._read, self._models.ask, degraded)
        stages["parts"], wanted = self._merge(parts, stages[GRAPH_STAGE], bool(phrases))

        passage_scores = scoring.chunks + index.weights.dense * scoring.nearness if self._dense else scoring.chunks

        def hit(row: int, score: float) -> Hit:
            title, text = self._titles[row], self._passage(row, passage_scores, phrases)
            return Hit(self._ids[row], title, text, score, path=self._path(row, scoring, leads) if explain else ())

        result = conclude(stages, k, self._ids, hit, explain=explain)
        top, confidence = int(stages["parts"].argmax()), 0.0
        if result.hits:
            odds = np.dot(CONFIDENCE, (1, stages["rerank"].max(), query.familiar))
            confidence = 1 / (1 + math.exp(-odds))
        cited = [row for row, lead in leads.items() if lead == Lead(top, "REFERS_TO")]
        wanted += sorted(cited, key=lambda row: -stages["parts"][row])[:1]
        details = {"parts": [" ".join(word.text for word in part) for part in parts]} if parts else {}
        result = replace(result, confidence=confidence, degraded=degraded, details=details)
        return result, query.names, {self._ids[row] for row in wanted}

    def _merge(self, parts: Sequence[Sequence[Word]], scores: Scores, quoted: bool) -> tuple[Scores, list[int]]:
        """Lifts each part's best document to just behind the two best of the whole question."""
        if quoted or not parts or not len(leaders := best(scores, 2)):
            return scores, []
        passages, merged, found = self._index.passages, scores.copy(), []
        for place, part in enumerate(parts, 1):
            own = passages.by_document(passages.score(make_query(part, passages.lexicon, self._alternatives)))
            if own.any():
                found.append(row := int((own + CONTEXT_WEIGHT * scores).argmax()))
                merged[row] = max(merged[row], scores[leaders[-1]] * (1 - 1e-4 * place))
        return merged, found

    def _passage(self, row: int, scores: Scores, phrases: Sequence[str]) -> str:
        """A document's best chunk, or the one in which a quoted phrase begins."""
        passages, text = self._index.passages, self._texts[row]
        chunk = passages.best_chunk(scores, row)
        if found := next(filter(None, (re.search(phrase, text) for phrase in phrases)), None):
            first, end = passages.firsts[row : row + 2].tolist()
            chunk = first + int((self._spans[first:end, 0] <= found.start()).sum()) - 1
        return str(text[slice(*self._spans[chunk].tolist())])

    def _path(self, row: int, scoring: Scoring, leads: Mapping[int, Lead]) -> list[str]:
        index = self._index
        if lead := leads.get(row):
            return [self._label(lead.source), lead.step, self._label(row)]
        if not index.weights.entities:
            return []
        steps = index.graph.path(scoring.activation, index.passages.best_chunk(scoring.mentions, row))
        return [*steps, self._label(row)] if steps else []

    def _label(self, row: int) -> str:
        return str(self._titles[row] or self._ids[row])
