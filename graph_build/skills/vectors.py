"""Skills as counts of their tokens, and which of them are alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from graph_build.search.identifiers import tokenise
from graph_build.search.lexical import rarity

# How many words of the body one word of the name or the description is worth.
NAME_WEIGHT, DESCRIPTION_WEIGHT = 8, 4
# Longer runs of letters are hashes and encoded data.
MAX_WORD_LENGTH = 60
# Candidates for a skill's neighbours come through its most telling tokens, and the skills that each tells most about.
# That bounds the work for one skill, however large the library is.
TELLING_TOKENS, TELLING_SKILLS, CANDIDATES_PER_NEIGHBOUR = 100, 100, 3
ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Counts:
    """A row for each skill and a column for each token."""

    tokens: list[str]
    name: sparse.csr_array
    description: sparse.csr_array
    body: sparse.csr_array

    @classmethod
    def of(cls, names: pl.Series, descriptions: pl.Series, bodies: pl.Series) -> Self:
        """Each distinct word is tokenised once."""
        fields = [_count_words(texts) for texts in (names, descriptions, bodies)]
        words = pl.concat([field["word"].unique() for field in fields]).unique().sort()
        split = [tokenise(word) for word in words]
        tokens, columns = np.unique(np.array([token for own in split for token in own], object), return_inverse=True)
        rows = np.repeat(np.arange(len(words)), [len(own) for own in split])
        parts = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(words), len(tokens)))

        def count(field: pl.DataFrame) -> sparse.csr_array:
            places = field["row"].to_numpy(), field["word"].cast(pl.Enum(words)).to_physical().to_numpy()
            held = sparse.csr_array((field["len"].to_numpy().astype(np.float32), places), (len(names), len(words)))
            return (held @ parts).sorted_indices()

        return cls(tokens.tolist(), *map(count, fields))

    @cached_property
    def head(self) -> sparse.csr_array:
        return NAME_WEIGHT / DESCRIPTION_WEIGHT * self.name + self.description

    @cached_property
    def rarity(self) -> NDArray[np.float32]:
        holders = np.bincount((self.head + self.body).indices, minlength=len(self.tokens))
        return rarity(holders, self.body.shape[0])

    @cached_property
    def whole(self) -> sparse.csr_array:
        return self.directions(DESCRIPTION_WEIGHT * self.head + self.body)

    def directions(self, counts: sparse.csr_array) -> sparse.csr_array:
        """TF-IDF rows of unit length."""
        rows = counts.astype(np.float32)
        rows.data = (1 + np.log(rows.data)) * self.rarity[rows.indices]
        rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
        return rows

    def likeness(self, sources: ArrayLike, targets: ArrayLike) -> NDArray[np.float64]:
        """The cosine of each pair of skills."""
        pairs = np.array([sources, targets], np.intp)
        batches = np.array_split(pairs, pairs.shape[1] // ROWS_AT_ONCE + 1, axis=1)
        cosines = [self.whole[left].multiply(self.whole[right]).sum(axis=1) for left, right in batches]
        return np.minimum(np.concatenate(cosines, dtype=np.float64), 1)

    def neighbours(self, count: int) -> Sequence[tuple[int, int, float]]:
        """Each skill with up to `count` others that are most like it, and their cosine."""
        telling = _largest(self.whole, TELLING_TOKENS)
        holders = _largest(telling.T.tocsr(), TELLING_SKILLS)
        batches = (telling[at : at + ROWS_AT_ONCE] @ holders for at in range(0, telling.shape[0], ROWS_AT_ONCE))
        near = sparse.vstack([_largest(batch, CANDIDATES_PER_NEIGHBOUR * count + 1) for batch in batches]).tocoo()
        cosines = self.likeness(near.row, near.col) * (near.row != near.col)
        best = _largest(sparse.csr_array((cosines, (near.row, near.col)), near.shape), count).tocoo()
        return list(zip(best.row.tolist(), best.col.tolist(), best.data.tolist(), strict=True))


def _count_words(texts: pl.Series) -> pl.DataFrame:
    word = pl.col("word")
    return pl.concat(
        rows.with_columns(word.str.extract_all(r"[\p{L}\p{N}]+"))
        .explode("word")
        .filter(word.str.len_chars() <= MAX_WORD_LENGTH)
        .group_by("row", "word")
        .len()
        for rows in texts.to_frame("word").with_row_index("row").iter_slices(ROWS_AT_ONCE)
    )


def _largest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """With only the `count` largest entries of each row. Of equal ones, the earlier column is kept."""
    kept = matrix.sorted_indices()
    for row in np.split(kept.data, kept.indptr[1:-1]):
        if len(row) > count:
            best_left_out = np.partition(row, -count - 1)[-count - 1]
            equal = np.flatnonzero(row == best_left_out)[count - np.count_nonzero(row > best_left_out) :]
            row[row < best_left_out] = row[equal] = 0
    kept.eliminate_zeros()
    return kept
