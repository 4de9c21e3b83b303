"""Ranks FAQs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from graph_build.config import Collection
from graph_build.faq.ranking.index import ARTEFACT, VERSION
from graph_build.faq.sequence import Reader
from graph_build.kind import Models
from graph_build.search.lexical import Postings
from graph_build.search.packing import unpack, within
from graph_build.search.results import Evidence, Hit, Result
from graph_build.search.selection import cut, diversify
from graph_build.search.trace import conclude


class FaqRanker:
    def __init__(self, artefacts: Mapping[str, bytes], collection: Collection, models: Models) -> None:
        parts = unpack(artefacts, ARTEFACT, VERSION)
        self._documents: pl.DataFrame = parts["documents"].select("id", "title", "text")
        self._ids = self._documents["id"].to_list()
        self._columns = {form: column for column, form in enumerate(parts["forms"]["form"])}
        self._postings = Postings(**within("postings", parts))
        self._reader = Reader(parts["dictionary"])
        self._reader.read("시작")

    def documents(self) -> pl.DataFrame:
        return self._documents

    def search(self, question: str, k: int, *, explain: bool = False) -> Result:
        forms = {part.form.lower() for word in self._reader.read(question) for part in word.reading.morphemes}
        features = np.array(sorted(self._columns[form] for form in forms if form in self._columns), np.intp)
        weights = self._postings.rarity(features)
        scores = self._postings.score(features, weights)

        def hit(row: int, score: float) -> Hit:
            key, title, text = self._documents.row(row)
            return Hit(key, title, text[:800], score)

        result = conclude({"lexical": scores}, k, self._ids, hit, explain=explain)
        return replace(result, confidence=float(scores.max() / (weights.sum() or 1)))

    def evidence(self, question: str, k: int) -> Evidence:
        result = self.search(question, 3 * k)
        return Evidence(replace(result, hits=diversify(cut(result.hits), k)))
