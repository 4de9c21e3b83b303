"""Weights from evidence: how much a chunk is about an entity, and how strongly two entities go together."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from graph_build.config.faq import Weighting

# A term in the question says what every chunk of the answer is about.
QUESTION_WEIGHT = 2
# BM25's usual constants.
SATURATION, LENGTH_NORMALISATION = 1.2, 0.75
# One meeting can be chance.
MIN_EVIDENCE = 2
MIN_ASSOCIATION = 0.1
# Terms further apart in a long sentence say little about each other, and pairs grow with the square of the length.
WINDOW_TERMS = 8
# In five FAQs, every term is in a fifth of the chunks.
MIN_HUB_CHUNKS = 5
COUNT_STEP = 1.2


def coarse(count: ArrayLike) -> NDArray[np.float64]:
    """Rounded up to a power of COUNT_STEP. With exact corpus-wide counts, any edit would change every weight."""
    return np.asarray(COUNT_STEP ** np.ceil(np.log(np.maximum(count, 1)) / np.log(COUNT_STEP)))


def _counts(rows: NDArray[np.integer], columns: pl.Series, shape: tuple[int, int]) -> sparse.csr_array:
    # scipy keeps the index type that it is given, and the narrow one halves the memory of every later product.
    cells = rows.astype(np.int32), columns.to_numpy().astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.int32), cells), shape=shape)


def salience(mentions: pl.DataFrame, chunks: pl.DataFrame, entities: int) -> pl.DataFrame:
    """Chunk to entity: BM25, as a share of the most that it can be in this corpus."""
    shape = (chunks.height, entities)
    mentions = mentions.select("in_title", "chunk", "entity")
    body, title = mentions.filter(~pl.col("in_title")), mentions.filter("in_title")
    first_chunks = np.arange(chunks.height) - chunks["index"].to_numpy()
    counts = _counts(body["chunk"].to_numpy(), body["entity"], shape)
    counts += QUESTION_WEIGHT * _counts(title["chunk"].to_numpy(), title["entity"], shape)[first_chunks]
    lengths = counts.sum(axis=1)
    damping = SATURATION * (1 + LENGTH_NORMALISATION * (lengths / coarse(lengths.sum() / max(chunks.height, 1)) - 1))
    cells = counts.tocoo()
    spread, total = coarse(np.bincount(cells.col, minlength=entities)), coarse(chunks.height)
    rarity = np.log1p(total / spread) / np.log1p(total)
    weight = rarity[cells.col] * cells.data / (cells.data + damping[cells.row])
    return pl.DataFrame({"source": cells.row, "target": cells.col, "weight": weight})


def is_hub(chunks: int, weighting: Weighting) -> pl.Expr:
    return (pl.col("chunks") > weighting.hub_share * chunks) & (pl.col("chunks") >= MIN_HUB_CHUNKS)


def association(mentions: pl.DataFrame, hubs: NDArray[np.bool_], weighting: Weighting) -> pl.DataFrame:
    """Entity to entity: NPMI over windows of a sentence, discounted where the evidence is thin."""
    mentions = mentions.select("sentence", "entity").filter(~mentions["nested"])
    position = np.arange(mentions.height)
    opens = np.diff(mentions["sentence"].to_numpy().astype(np.int64), prepend=-1) > 0
    window = np.cumsum((position - np.maximum.accumulate(position * opens)) % WINDOW_TERMS == 0)
    windows = int(window.max(initial=0))
    present = _counts(window - 1, mentions["entity"], (windows, len(hubs)))
    present.data[:] = 1
    alone = coarse(present.sum(axis=0))
    together = present.T.tocsr() @ present
    kept = np.flatnonzero(together.data >= MIN_EVIDENCE)
    source = np.searchsorted(together.indptr, kept, side="right") - 1
    target, count = together.indices[kept], together.data[kept]
    # The extra window keeps the logarithm finite when a pair is in every one.
    total = coarse(windows + 1)
    npmi = np.log(count * total / (alone[source] * alone[target])) / np.log(total / count)
    edges = pl.DataFrame({"source": source, "target": target, "weight": npmi * count / (count + 1)})
    edges = edges.filter((npmi >= MIN_ASSOCIATION) & (source != target) & ~hubs[target])
    return strongest(edges, weighting.neighbours)


def strongest(edges: pl.DataFrame, limit: int) -> pl.DataFrame:
    """Each source's own strongest edges, so that no hub can starve another node."""
    ranked = edges.sort("source", "weight", "target", descending=[False, True, False])
    sources = ranked["source"]
    return ranked.filter(sources.ne_missing(sources.shift(limit)))
