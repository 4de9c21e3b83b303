"""Find the sentences that answers share because of the page around them, and not because of their subject."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

MIN_SHARE = 0.05
MIN_ANSWERS = 5
# In a small corpus, a twentieth of the answers may well share a sentence that matters.
SMALL_CORPUS_FACTOR = 1.5


def find_boilerplate(words: pl.DataFrame) -> NDArray[np.bool_]:
    """Mark the words of each sentence that many different answers hold. Copies of one answer count once."""
    if words.is_empty():
        return np.zeros(0, np.bool_)
    sentence = words["sentence"].to_numpy()
    first = np.flatnonzero(np.append(True, sentence[1:] != sentence[:-1]))
    sentences = words.select("document", "in_title")[first].with_columns(
        content=np.add.reduceat(words["word"].hash().to_numpy(), first)
    )
    body = sentences.filter(~pl.col("in_title"))
    answers = body.group_by("document").agg(answer=pl.col("content").hash().sum()).unique("answer")
    needed = max(MIN_ANSWERS, MIN_SHARE * answers.height, SMALL_CORPUS_FACTOR * math.sqrt(answers.height))
    counts = body.join(answers, on="document", how="semi").unique(["content", "document"])["content"].value_counts()
    repeated = counts.filter(pl.col("count") >= needed)["content"]
    return (sentences["content"].is_in(repeated.implode()) & ~sentences["in_title"]).gather(sentence).to_numpy()
