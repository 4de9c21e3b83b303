"""Topics: communities of the co-occurrence graph, found by Louvain's method and named after their chief entities."""

import zlib

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from graph_build.faq.weights import coarse

# Further levels join topics that hardly touch, and differently after every edit.
SWEEPS, LEVELS = 8, 2
# Above 1, modularity prefers smaller communities; at 1, a topic is a tenth of the whole FAQ.
RESOLUTION = 6.0
MIN_MEMBERS = 4
NAME_TERMS = 3


def _membership(labels: NDArray[np.intp]) -> sparse.csr_array:
    size = len(labels)
    return sparse.csr_array((np.ones(size), labels, np.arange(size + 1)), shape=(size, size))


def _move_nodes(graph: sparse.csr_array, seeds: NDArray[np.int64]) -> NDArray[np.intp]:
    """Let nodes join the neighbouring community that gains most. Half move at a time, or pairs would swap for ever."""
    degree = graph.sum(axis=1)
    links = graph - sparse.diags_array(graph.diagonal())
    links.eliminate_zeros()
    resolution = min(RESOLUTION, max(1.0, float(coarse(len(degree))) / 100)) / coarse(degree.sum())
    labels = np.arange(len(degree))
    for sweep in range(SWEEPS):
        movers = np.flatnonzero((seeds >> sweep & 1 == 1) & (np.diff(links.indptr) > 0))
        pull = links[movers] @ _membership(labels)
        node = np.repeat(movers, np.diff(pull.indptr))
        others = np.bincount(labels, degree)[pull.indices] - degree[node] * (labels[node] == pull.indices)
        gain = pull.data - resolution * degree[node] * others
        best = np.repeat(np.maximum.reduceat(gain, pull.indptr[:-1]), np.diff(pull.indptr))
        chosen = (gain == best) & (gain > 0)
        labels[node[chosen]] = pull.indices[chosen]
    return np.unique(labels, return_inverse=True)[1]


def _communities(graph: sparse.csr_array, keys: pl.Series) -> NDArray[np.intp]:
    # A node's turns come from its own key, so that a new entity does not reshuffle those of all the others.
    own = np.array([zlib.crc32(key.encode()) for key in keys.to_list()], np.int64)
    labels = np.arange(graph.shape[0])
    for level in range(LEVELS if graph.nnz else 0):
        seeds = np.zeros(graph.shape[0], np.int64)
        np.maximum.at(seeds, labels, own)
        moved = _move_nodes(graph, seeds >> level * SWEEPS)
        merge = _membership(moved)[:, : moved.max() + 1]
        labels, graph = moved[labels], (merge.T @ graph @ merge).tocsr()
    return labels


def find_topics(entities: pl.DataFrame, associated: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The topics (key, text, entities), and edges to them: the share of an entity's ties that stay inside."""
    ties = associated.filter(~entities["hub"].gather(associated["source"]))
    source, target, weight = (ties[name].to_numpy() for name in ("source", "target", "weight"))
    directed = sparse.csr_array((weight, (source, target)), shape=(entities.height, entities.height))
    graph = (directed + directed.T).tocoo()
    labels = _communities(graph.tocsr(), entities["key"])
    inside = np.bincount(graph.row, graph.data * (labels[graph.row] == labels[graph.col]), entities.height)
    members = entities.select("key", "text", "chunks", community=labels, inside=inside, total=graph.sum(axis=1))
    members = (
        members.with_row_index("source").filter(pl.col("inside") > 0).filter(pl.len().over("community") >= MIN_MEMBERS)
    )
    members = members.with_columns(weight=pl.col("inside") / pl.col("total"))
    # A long term names a topic better than a common short one, and a number names none.
    telling = pl.col("key").str.count_matches("[가-힣]").clip(1, 5) ** 2 * ~pl.col("key").str.contains(r"^\d|>")
    ranked = members.sort(-(pl.col("chunks") * pl.col("weight") ** 2 * telling).round(6), "key")
    topics = ranked.group_by("community", maintain_order=True).agg(
        pl.col("key").first(), pl.col("text").head(NAME_TERMS).str.join(" · "), entities=pl.len()
    )
    edges = members.join(topics.select("community").with_row_index("target"), on="community")
    # In tenths, or each new tie would change the weight.
    return topics.drop("community"), edges.select("source", "target", (pl.col("weight").round(6) * 10).ceil() / 10)
