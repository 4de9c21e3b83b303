"""Nearest neighbours by cosine: exact for a small collection, and through HNSW for a large one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph_build.errors import GraphBuildError, InputError
from graph_build.search.scores import Scores, best

Vectors = NDArray[np.float32]

# Up to here, comparing a question with every vector takes a few milliseconds.
MAX_EXACT = 20_000
NEIGHBOURS = 100


def dense_parts(vectors: Vectors) -> dict[str, Any]:
    """For `pack`, from unit-length rows."""
    parts: dict[str, Any] = {"vectors": vectors.astype(np.float16)}
    if len(vectors) > MAX_EXACT:
        from usearch.index import Index

        index = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
        # Threads would insert in an order that differs from build to build.
        index.add(np.arange(len(vectors)), vectors, threads=1)
        parts["hnsw"] = np.frombuffer(index.save() or b"", np.uint8)
    return parts


class DenseIndex:
    def __init__(self, parts: Mapping[str, Any]) -> None:
        self._hnsw: Any = None
        self.vectors = parts["vectors"] if "hnsw" in parts else parts["vectors"].astype(np.float32)
        if "hnsw" in parts:
            from usearch.index import Index

            self._hnsw = Index.restore(parts["hnsw"].tobytes())
            self._hnsw.expansion_search = 2 * NEIGHBOURS

    def score(self, vector: Vectors) -> Scores:
        """By how much each row's cosine exceeds that of the furthest of the nearest rows, which counts as no match."""
        if len(vector) != self.vectors.shape[1]:
            raise InputError("The embedding model is no longer the one that this build used. Build again with --full.")
        if self._hnsw is None:
            closeness = 1 + self.vectors @ vector
        else:
            rows = self._hnsw.search(vector, NEIGHBOURS, threads=1).keys.astype(np.intp)
            closeness = np.zeros(len(self.vectors), np.float32)
            closeness[rows] = 1 + self.vectors[rows].astype(np.float32) @ vector
        nearest = best(closeness, NEIGHBOURS)
        floor = closeness[nearest[-1]] if len(nearest) > 1 else 1
        scores: Scores = np.maximum(closeness - floor, 0)
        return scores

    def ask(self, embed: Callable[[Sequence[str]], Vectors], question: str, degraded: list[str]) -> Scores | None:
        """The question's scores. If the model fails there are none, and `degraded` is told why."""
        try:
            return self.score(embed([question])[0])
        except GraphBuildError as error:
            degraded.append(f"Ranked without embeddings. {error}")
            return None
