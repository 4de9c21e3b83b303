"""Turn claims into edges that quote their evidence."""

import re

import numpy as np
import polars as pl

from graph_build.faq.text.sequence import WordSequence
from graph_build.korean.words import OPEN

# A quotation stops this many words from the claim, even if its sentence goes on.
CONTEXT_WORDS = 20
_CLOSING = re.compile(r"[)\]」』'\"’”.?!]*")


def weight_of(documents: pl.Expr) -> pl.Expr:
    return documents / (documents + 1)


def supported(claims: pl.DataFrame, titles: list[str], bodies: list[str], sequence: WordSequence) -> pl.DataFrame:
    """kind, source, target, weight, sentence and chunk. The quotation is the first from an answer, if there is one."""
    words = sequence.words
    claims = claims.with_columns(*words.select("document", "in_title")[claims["first"]])
    order = pl.col("in_title").cast(pl.UInt64) * 2**32 + pl.col("first")
    edges = claims.group_by("kind", "source", "target").agg(
        pl.col("first", "last").get(order.arg_min()), weight=weight_of(pl.col("document").n_unique())
    )
    # Looking up places in reading order is several times faster.
    edges = edges.sort("first")
    first, last = edges["first"].to_numpy().astype(np.int64), edges["last"].to_numpy().astype(np.int64)
    sentence = words["sentence"].to_numpy()
    opening = np.maximum(np.searchsorted(sentence, sentence[first]), first - CONTEXT_WORDS)
    closing = np.minimum(np.searchsorted(sentence, sentence[last], side="right") - 1, last + CONTEXT_WORDS)
    places = words.select("document", "in_title", "start", "gap")[opening].select(
        "document", "in_title", pl.col("start") - (pl.col("gap") & OPEN > 0), words["end"].gather(closing)
    )
    quotations = []
    for document, in_title, start, end in places.iter_rows():
        text = (titles if in_title else bodies)[document]
        marks = _CLOSING.match(text, end)
        quotations.append(text[start : marks.end() if marks else end].lstrip())
    return edges.select(
        "kind",
        "source",
        "target",
        "weight",
        sentence=pl.Series(quotations, dtype=pl.String),
        chunk=words["chunk"].gather(first),
    )
