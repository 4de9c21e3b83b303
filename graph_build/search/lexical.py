"""BM25F over any sparse features, with the weights worked out when the index is built."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graph_build.search.scores import Scores

# BM25's usual constants.
SATURATION, LENGTH_NORMALISATION = 1.2, 0.75
FULL_IMPACT = 2**16 - 1
# Past this many postings a question's commonest features, which weigh least, are left out.
MAX_POSTINGS = 500_000


class Field(NamedTuple):
    """`counts` has a row for each document and a column for each feature."""

    counts: sparse.csr_array
    weight: float = 1.0
    length_normalisation: float = LENGTH_NORMALISATION


def rarity(holders: NDArray[np.integer], documents: int) -> NDArray[np.float32]:
    """BM25's inverse document frequency."""
    return np.log1p((documents - holders + 0.5) / (holders + 0.5)).astype(np.float32)


@dataclass(frozen=True)
class Postings:
    """The documents of feature f, and its saturated frequency in each, lie between starts[f] and starts[f + 1]."""

    starts: NDArray[np.integer]
    rows: NDArray[np.integer]
    impacts: NDArray[np.uint16]  # in units of 1 / FULL_IMPACT
    documents: int

    @classmethod
    def build(
        cls, fields: Sequence[Field], saturation: float = SATURATION, features: sparse.csr_array | None = None
    ) -> Self:
        """If the fields count words, `features` says how often each word holds each feature."""
        total = None
        for counts, weight, normalisation in fields:
            lengths = counts.sum(axis=1) if features is None else counts @ features.sum(axis=1)
            usual = lengths.sum() / max(np.count_nonzero(lengths), 1) or 1
            scale = (weight / (1 - normalisation + normalisation * np.maximum(lengths, 1) / usual)).astype(np.float32)
            part = counts.T.tocsr().astype(np.float32, copy=False)
            part.data *= scale[part.indices]
            total = part if total is None else total + part
        assert total is not None
        if features is not None:
            total = features.T.tocsr() @ total
        total.data /= total.data + np.float32(saturation)
        return cls.of(total)

    @classmethod
    def of(cls, weights: sparse.csr_array) -> Self:
        """From weights between 0 and 1, with a row for each feature and a column for each document."""
        documents = weights.shape[1]
        impacts = np.multiply(weights.data, FULL_IMPACT, out=np.empty(weights.nnz, np.uint16), casting="unsafe")
        return cls(weights.indptr, weights.indices.astype(np.min_scalar_type(documents)), impacts, documents)

    def rarity(self, features: NDArray[np.intp]) -> NDArray[np.float32]:
        return rarity(self.starts[features + 1] - self.starts[features], self.documents)

    def score(self, features: NDArray[np.intp], weights: NDArray[np.floating]) -> Scores:
        """`weights` are usually the features' `rarity`."""
        first, counts = self.starts[features], self.starts[features + 1] - self.starts[features]
        if counts.sum() > MAX_POSTINGS:
            rarest = np.argsort(counts, kind="stable")
            kept = rarest[np.cumsum(counts[rarest]) - counts[rarest] < MAX_POSTINGS]
            first, counts, weights = first[kept], counts[kept], weights[kept]
        if not counts.any():
            return np.zeros(self.documents)
        spans = list(map(slice, first.tolist(), (first + counts).tolist()))
        impacts = np.repeat(weights.astype(float) / FULL_IMPACT, counts)
        impacts *= np.concatenate([self.impacts[span] for span in spans])
        rows = np.concatenate([self.rows[span] for span in spans], dtype=np.intp)
        return np.bincount(rows, impacts, self.documents).astype(float, copy=False)

    def parts(self) -> dict[str, Any]:
        """For `pack`. `Postings(**parts)` is the way back."""
        return dict(vars(self))


@dataclass(frozen=True)
class TokenIndex:
    """BM25F for documents that are few enough to be handed over as lists of tokens."""

    columns: Mapping[str, int]
    postings: Postings

    @classmethod
    def build(cls, fields: Sequence[tuple[float, Sequence[Sequence[str]]]]) -> Self:
        """Each field is a weight, and the tokens of every document."""
        tokens = sorted({token for _, documents in fields for document in documents for token in document})
        columns = {token: column for column, token in enumerate(tokens)}

        def count(documents: Sequence[Sequence[str]]) -> sparse.csr_array:
            found = np.array([columns[token] for document in documents for token in document], np.int32)
            rows = np.repeat(np.arange(len(documents)), [len(document) for document in documents])
            return sparse.csr_array((np.ones(len(found), np.float32), (rows, found)), (len(documents), len(columns)))

        return cls(columns, Postings.build([Field(count(documents), weight) for weight, documents in fields]))

    def score(self, tokens: Iterable[str]) -> Scores:
        features = np.array(sorted({self.columns[token] for token in tokens if token in self.columns}), np.intp)
        return self.postings.score(features, self.postings.rarity(features))

    def parts(self) -> dict[str, Any]:
        return {"tokens": list(self.columns), **self.postings.parts()}

    @classmethod
    def of(cls, parts: Mapping[str, Any]) -> Self:
        postings = Postings(**{name: part for name, part in parts.items() if name != "tokens"})
        return cls({token: column for column, token in enumerate(parts["tokens"])}, postings)
