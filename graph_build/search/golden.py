"""Golden questions, and the documents that answer them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from graph_build.search.selection import trigrams

# A row for each question and expected answer: either a document's id or its text, the other being "".
GOLDEN = pl.Schema(dict.fromkeys(("question", "document", "answer"), pl.String))
# The name of that table among a corpus' extras.
GOLDEN_TABLE = "golden"

# A document holds an expected answer if it has this share of its 3-grams, and nearly as many as any other has.
MIN_OVERLAP = 0.5
NEAR_BEST = 0.95


class Question(NamedTuple):
    """`gold` is empty if no document answers it."""

    text: str
    gold: frozenset[str]


def resolve_golden(golden: pl.DataFrame, documents: pl.DataFrame) -> list[Question]:
    """`documents` has `id`, `title` and `text`."""
    ids = set(documents["id"])
    answers = golden.filter(pl.col("document") == "", pl.col("answer") != "")["answer"].unique().sort().to_list()
    holders = dict(zip(answers, _holders(answers, documents), strict=True)) if answers else {}
    gold: dict[str, set[str]] = {}
    for question, document, answer in golden.iter_rows():
        # A cell may list several ids, unless it is one itself.
        named = {document} if document in ids else {part.strip() for part in document.replace(";", ",").split(",")}
        gold.setdefault(question, set()).update(named & ids if document else holders.get(answer, ()))
    return [Question(question, frozenset(found)) for question, found in gold.items()]


def _holders(answers: Sequence[str], documents: pl.DataFrame) -> list[list[str]]:
    wanted = [trigrams(answer) - {""} for answer in answers]
    letters = pl.concat_str("title", "text").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
    grams = pl.lit(pl.Series(sorted(set().union(*wanted)), dtype=pl.String)).implode()
    found = documents.select(gram=letters.str.extract_many(grams, overlapping=True).list.unique())
    rows = found.with_row_index("row").explode("gram").drop_nulls().group_by("gram").agg("row")
    postings = {gram: held.to_numpy() for gram, held in zip(rows["gram"], rows["row"], strict=True)}
    holders = []
    for own in wanted:
        held = [postings[gram] for gram in own if gram in postings]
        shared = np.bincount(np.concatenate([np.zeros(0, np.intp), *held]), minlength=documents.height)
        needed = max(MIN_OVERLAP * len(own), NEAR_BEST * shared.max(initial=0), 1)
        holders.append(documents["id"].gather(np.flatnonzero(shared >= needed)).to_list())
    return holders
