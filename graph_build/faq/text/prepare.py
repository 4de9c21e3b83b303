"""Split a corpus into chunks and words. No morphology yet, so this is cheap enough to repeat in every build.

documents   the records; a document's number is its row here
chunks      document, index, start, end; a chunk's number is its row here
vocabulary  word: each distinct word once, in order of first use
words       one row per occurrence, in reading order: document, in_title, start, gap, chunk, word
"""

import numpy as np
import polars as pl

from graph_build.config import Collection
from graph_build.config.faq import Chunking
from graph_build.faq.text.chunks import chunk_spans
from graph_build.kind import Corpus, Tables
from graph_build.korean.words import OPEN, SENTENCE, split_words

# Arrays over this many characters stay in the processor's cache.
BATCH_CHARACTERS = 500_000

CHUNKS = pl.Schema(dict.fromkeys(("document", "index", "start", "end"), pl.UInt32))
_WORDS = pl.Schema(
    {"document": pl.UInt32, "in_title": pl.Boolean, "start": pl.UInt32, "gap": pl.UInt8, "chunk": pl.UInt32}
)


def _split(batch: pl.DataFrame, chunking: Chunking, chunks: list[tuple[int, int, int, int]]) -> pl.DataFrame:
    """The words of some documents. Their chunks are added to `chunks`."""
    texts = [text for pair in batch.select("title", "text").iter_rows() for text in pair]
    words = split_words(texts)
    bounds = np.searchsorted(words.text, np.arange(len(texts) + 1)).tolist()
    chunk = np.empty(len(words.start), np.uint32)
    for at, document in enumerate(batch["document"]):
        title, body, end = bounds[2 * at : 2 * at + 3]
        text = texts[2 * at + 1]
        chunk[title:end] = len(chunks)
        spans = [(0, len(text))]
        if len(text) > chunking.size:
            gaps = words.gap[body:end]
            # An opening bracket goes with the word that it opens.
            starts = words.start[body:end] - (gaps & OPEN > 0)
            spans = list(chunk_spans(len(text), starts[gaps & SENTENCE > 0], starts, chunking))
            # A word in an overlap counts once, for the earlier chunk.
            ends = [stop for _, stop in spans]
            chunk[body:end] += np.searchsorted(ends, words.start[body:end], side="right").astype(np.uint32)
        chunks += [(document, index, *span) for index, span in enumerate(spans)]
    columns = [batch["document"].to_numpy()[words.text // 2], words.text % 2 == 0, words.start, words.gap, chunk]
    spellings = pl.Series("word", [words.spelling]).str.split(" ").explode().head(len(chunk))
    return pl.DataFrame(dict(zip(_WORDS, columns, strict=True))).cast(_WORDS).with_columns(spellings)


def prepare(corpus: Corpus, collection: Collection) -> Tables:
    documents = corpus.records.select("id", "title", "text", "category").sort("id")
    size = (pl.col("title").str.len_chars() + pl.col("text").str.len_chars()).cast(pl.Int64)
    batches = documents.with_row_index("document").with_columns(batch=size.cum_sum() // BATCH_CHARACTERS)
    chunks: list[tuple[int, int, int, int]] = []
    spelt = pl.col("word").cast(pl.Categorical(pl.Categories.random()))
    parts = [
        _split(batch, collection.chunking, chunks).with_columns(spelt)
        for batch in batches.partition_by("batch") or [batches]
    ]
    words = pl.concat(parts)
    numbers = words["word"]
    # Categories are numbered in the order in which threads met them, which is not repeatable.
    codes = numbers.to_physical().to_numpy()
    first = np.full(int(codes.max(initial=0)) + bool(len(codes)), len(codes), np.uint32)
    np.minimum.at(first, codes, np.arange(len(codes), dtype=np.uint32))
    rank = np.empty_like(first)
    rank[first.argsort()] = np.arange(len(first))
    return {
        **corpus.extras,
        "documents": documents,
        "chunks": pl.DataFrame(chunks, CHUNKS, orient="row"),
        "vocabulary": numbers.gather(np.sort(first)).cast(pl.String).to_frame(),
        "words": words.with_columns(word=rank[codes]).rechunk(),
    }
