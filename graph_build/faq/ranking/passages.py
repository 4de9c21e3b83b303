"""The text that search reads: each chunk as words, under its document's title."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from graph_build.faq.ranking.lexicon import Integers, Lexicon, Ragged
from graph_build.faq.ranking.query import Query
from graph_build.faq.ranking.wording import question_types
from graph_build.search.lexical import Field, Postings
from graph_build.search.packing import nest, within
from graph_build.search.scores import Scores

TITLE_WEIGHT = 3


def _counts(words: Ragged, readings: int) -> sparse.csr_array:
    ones = np.ones(len(words.values), np.float32)
    counts = sparse.csr_array((ones, words.values, words.starts), (len(words.starts) - 1, readings))
    # Turning it round sorts it in linear time.
    by_reading = counts.tocsc()
    by_reading.sum_duplicates()
    return sparse.csr_array(by_reading)


@dataclass(frozen=True)
class Passages:
    lexicon: Lexicon
    # Document d has the chunks from firsts[d] up to firsts[d + 1], and at least one.
    firsts: Integers
    titles: Ragged  # the readings of each document's title
    bodies: Ragged  # and of each chunk
    postings: Postings
    types: NDArray[np.uint16]  # of each document's question

    @classmethod
    def build(
        cls, lexicon: Lexicon, features: sparse.csr_array, words: pl.DataFrame, owners: Integers, headings: pl.Series
    ) -> Self:
        """`words` has `document`, `chunk`, `in_title` and `reading`. `owners` gives each chunk's document.

        `headings` say what each document asks.
        """
        firsts = np.append(0, np.cumsum(np.bincount(owners)))
        in_title, reading = words["in_title"].to_numpy(), words["reading"].to_numpy().astype(np.int32)
        titles = Ragged.of(words["document"].to_numpy()[in_title], reading[in_title], len(firsts) - 1)
        bodies = Ragged.of(words["chunk"].to_numpy()[~in_title], reading[~in_title], len(owners))
        readings = features.shape[0]
        fields = [Field(_counts(titles, readings)[owners], TITLE_WEIGHT), Field(_counts(bodies, readings))]
        return cls(lexicon, firsts, titles, bodies, Postings.build(fields, features=features), question_types(headings))

    @cached_property
    def lengths(self) -> NDArray[np.integer]:
        """Of each document, in words."""
        return np.diff(self.titles.starts) + np.diff(self.bodies.starts[self.firsts])

    @cached_property
    def usual_lengths(self) -> tuple[float, float, float]:
        """Of a title, a chunk and a document."""
        sizes = (np.diff(self.titles.starts), np.diff(self.bodies.starts), self.lengths)
        title, chunk, document = (float(size[size > 0].mean()) if size.any() else 1.0 for size in sizes)
        return title, chunk, document

    def score(self, query: Query) -> Scores:
        """For each chunk, from 0 to 1: BM25F over morphemes and over pairs, each as a share of its possible best."""
        pairs = self.lexicon.features_of(query.written_pairs.symbols)
        families = [
            (query.morphemes.symbols.astype(np.intp), query.morphemes.weights),
            (pairs[pairs >= 0], query.written_pairs.weights[pairs >= 0]),
        ]
        weights = [weight * self.postings.rarity(features) for features, weight in families]
        shares = np.concatenate([weight / (2 * weight.sum()) for weight in weights])
        return self.postings.score(np.concatenate([features for features, _ in families]), shares)

    def by_document(self, scores: Scores) -> Scores:
        """Each document's best chunk."""
        return np.maximum.reduceat(scores, self.firsts[:-1])

    def best_chunk(self, scores: Scores, document: int) -> int:
        """Never one without an indexed word, such as a page's menu, if the document has another."""
        first, end = self.firsts[document : document + 2].tolist()
        if end == first + 1:
            return int(first)
        return int(first + np.where(self._has_words[first:end], scores[first:end], -1).argmax())

    @cached_property
    def _has_words(self) -> NDArray[np.bool_]:
        return np.diff(self.bodies.starts) > 0

    def parts(self) -> dict[str, Any]:
        return {
            "firsts": self.firsts,
            "types": self.types,
            **nest("lexicon", self.lexicon.parts()),
            **nest("titles", self.titles._asdict()),
            **nest("bodies", self.bodies._asdict()),
            **nest("postings", self.postings.parts()),
        }

    @classmethod
    def of(cls, parts: Mapping[str, Any]) -> Self:
        titles, bodies = (Ragged(**within(name, parts)) for name in ("titles", "bodies"))
        postings = Postings(**within("postings", parts))
        return cls(Lexicon.of(within("lexicon", parts)), parts["firsts"], titles, bodies, postings, parts["types"])
