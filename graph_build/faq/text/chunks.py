"""Cut an answer into overlapping chunks at sentence boundaries."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from graph_build.config.faq import Chunking


def chunk_spans(
    length: int, sentences: NDArray[np.intp], words: NDArray[np.intp], chunking: Chunking
) -> Iterator[tuple[int, int]]:
    """Spans that cover every character, given the offsets at which sentences and words start."""
    start = end = 0
    while length - start > chunking.size:
        limit = start + chunking.size
        # A sentence longer than a chunk is cut between words, and a word longer than a chunk anywhere.
        floor = max(end, start + 2 * chunking.overlap)
        end = _last(sentences, floor, limit) or _last(words, floor, limit) or limit
        yield start, end
        earliest = end - chunking.overlap
        start = _first(sentences, earliest, end) or _first(words, earliest, end) or end
    yield start, length


def _last(offsets: NDArray[np.intp], above: int, up_to: int) -> int | None:
    at = offsets.searchsorted(up_to, side="right") - 1
    return int(offsets[at]) if at >= 0 and offsets[at] > above else None


def _first(offsets: NDArray[np.intp], at_least: int, below: int) -> int | None:
    at = offsets.searchsorted(at_least)
    return int(offsets[at]) if at < len(offsets) and offsets[at] < below else None
