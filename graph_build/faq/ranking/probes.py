"""Questions made from the corpus itself, and a sample of it from which they have been taken out."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from graph_build.faq.ranking.entities import EntityGraph, weight_postings
from graph_build.faq.ranking.index import Index
from graph_build.faq.ranking.lexicon import spread
from graph_build.faq.ranking.passages import Passages
from graph_build.faq.ranking.references import QUESTION
from graph_build.faq.text.analysis import unpack_reading
from graph_build.faq.text.sequence import WordSequence
from graph_build.faq.weights import salience
from graph_build.korean.keys import term_key
from graph_build.korean.reader import Word

MAX_PASSAGES, MAX_PROBES = 400, 100
MIN_PROBE_WORDS, MAX_PROBE_WORDS = 3, 30
# A passage must have this many words left to be found by.
MIN_PASSAGE_WORDS = 10


@dataclass(frozen=True)
class Probes:
    """Each sampled passage is a document without a title. A probe's answer is the one that it was taken from."""

    texts: list[str]
    passages: Passages
    graph: EntityGraph
    questions: list[tuple[str, list[Word], int]]


def make_probes(index: Index, sequence: WordSequence, words: pl.DataFrame, features: sparse.csr_array) -> Probes | None:
    """`words` are the indexed ones. The sample depends on ids alone, so that most of it lasts from build to build."""
    marks = np.array([zlib.crc32(key.encode()) for key in index.documents["id"].to_list()])
    documents = np.argsort(marks, kind="stable")[:MAX_PASSAGES]
    firsts, sizes = index.passages.firsts[documents], np.diff(index.passages.firsts)[documents]
    asks = index.documents["title"].gather(documents).str.contains(QUESTION).to_numpy()
    chunks = firsts + np.where(asks, 0, marks[documents] % sizes)
    starts, ends = (words["chunk"].search_sorted(pl.Series(chunks), side).to_numpy() for side in ("left", "right"))
    sample = words[spread(starts.astype(np.intp), ends.astype(np.intp) - starts)].with_columns(
        passage=np.repeat(np.arange(len(chunks)), ends - starts), asks=np.repeat(asks, ends - starts)
    )
    # A title that asks something is the probe. Otherwise a sentence from the middle is.
    middle = pl.col("sentence").get(pl.len() // 2).over("passage")
    held = pl.when("asks").then("in_title").otherwise((pl.col("sentence") == middle) & ~pl.col("in_title"))
    sample = sample.with_columns(held=held, text=sequence.readings["word"].gather(sample["reading"]))
    rest = sample.filter(~pl.col("held"), ~pl.col("in_title")).filter(pl.len().over("passage") >= MIN_PASSAGE_WORDS)
    if rest.is_empty():
        return None
    number = pl.col("passage").rank("dense") - 1
    rest = rest.with_columns(document=number, chunk=number)
    kept = rest.group_by("passage", maintain_order=True).agg(pl.col("text").str.join(" "))
    texts, row_of = kept["text"].to_list(), {passage: row for row, passage in enumerate(kept["passage"])}
    keys = [term_key(text) for text in texts]

    questions = []
    probes = sample.filter("held").group_by("passage", maintain_order=True).agg("text", "gap", "reading")
    probes = probes.filter(pl.col("text").list.len().is_between(MIN_PROBE_WORDS, MAX_PROBE_WORDS))
    for passage, spellings, gaps, readings in probes.iter_rows():
        # An answer may repeat its question.
        if passage in row_of and term_key("".join(spellings)) not in keys[row_of[passage]]:
            rows = sequence.readings[readings].iter_rows(named=True)
            read = [Word(row["word"], 0, gap, unpack_reading(row)) for row, gap in zip(rows, gaps, strict=True)]
            questions.append((" ".join(spellings), read, row_of[passage]))
        if len(questions) == MAX_PROBES:
            break
    passages = Passages.build(
        index.passages.lexicon, features, rest, np.arange(len(texts)), pl.repeat("", len(texts), eager=True)
    )
    return Probes(texts, passages, _recounted(index.graph, chunks[kept["passage"].to_numpy()], keys), questions)


def _recounted(graph: EntityGraph, chunks: np.ndarray, keys: list[str]) -> EntityGraph:
    """The graph, with the mentions that are left in the sample's texts. The stored ones count the probes too."""
    row_of = np.full(graph.mentions.documents, -1, np.int32)
    row_of[chunks] = np.arange(len(chunks))
    at = np.flatnonzero((row_of >= 0)[graph.mentions.rows])
    entity = (graph.mentions.starts.searchsorted(at, side="right") - 1).astype(np.uint32)
    pairs = pl.DataFrame({"entity": entity, "chunk": row_of[graph.mentions.rows[at]]})
    pairs = pairs.join(graph.names, on="entity", maintain_order="left_right")
    counts = [keys[chunk].count(key) for chunk, key in pairs.select("chunk", "key").iter_rows()]
    mentions = pairs[np.repeat(np.arange(pairs.height), counts)].with_columns(in_title=False)
    edges = salience(mentions, pl.DataFrame({"index": np.zeros(len(chunks), np.intp)}), graph.entities.height)
    shape = (graph.entities.height, len(chunks))
    return replace(graph, mentions=weight_postings(edges["target"], edges["source"], edges["weight"], shape))
