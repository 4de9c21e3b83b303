"""Golden questions, and the documents that answer them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from graph_build.search.selection import letters, trigrams

# A row for each question and expected answer: either a document's id or its text, the other being "".
GOLDEN = pl.Schema(dict.fromkeys(("question", "document", "answer"), pl.String))
# The name of that table among a corpus' extras.
GOLDEN_TABLE = "golden"

# A document holds an expected answer if it has this share of its 3-grams, and nearly as many as any other has.
MIN_OVERLAP = 0.5
NEAR_BEST = 0.95
# Fewer 3-grams than this can be a mere ending, such as 습니다, so a shorter answer must be there whole.
MIN_SHARED = 6

# 7번, and the 7.0 that pandas writes in a column with gaps.
_AFTER_ID = re.compile(r"(?:번|\.0)$")


class Question(NamedTuple):
    """`gold` is empty if no document answers it."""

    text: str
    gold: frozenset[str]


def resolve_golden(golden: pl.DataFrame, documents: pl.DataFrame) -> list[Question]:
    """`documents` has `id`, `title` and `text`."""
    ids = set(documents["id"])
    answers = golden.filter(pl.col("document") == "", pl.col("answer") != "")["answer"].unique().sort().to_list()
    holders = {answer: _listed(answer, ids) for answer in answers}
    # A column named 정답 may hold ids. Among texts, though, a lone "30" is not document 30.
    if 2 * sum(map(bool, holders.values())) <= len(answers):
        holders = dict(zip(answers, _holders(answers, documents), strict=True)) if answers else {}
    titled: dict[str, set[str]] = {}
    for key, title in documents.select("id", "title").iter_rows():
        titled.setdefault(letters(title), set()).add(key)
    titled[""] = set()
    gold: dict[str, set[str]] = {}
    for question, document, answer in golden.iter_rows():
        found = (_listed(document, ids) or titled.get(letters(document))) if document else holders.get(answer)
        gold.setdefault(question, set()).update(found or ())
    return [Question(question, frozenset(found)) for question, found in gold.items()]


def _listed(cell: str, ids: set[str]) -> set[str]:
    """The ids in a cell, which may list several, unless it is one itself."""
    if cell in ids:
        return {cell}
    parts = {part.strip() for part in re.split(r"[,;\n]", cell)}
    # Ids may hold these marks too, so they part only a list in which everything is an id.
    pieces = ({_AFTER_ID.sub("", piece) for piece in re.split(r"[\s/|]+", part)} for part in parts - ids)
    return (parts & ids).union(*filter(ids.issuperset, pieces))


def _holders(answers: Sequence[str], documents: pl.DataFrame) -> list[set[str]]:
    wanted = [{gram for gram in trigrams(answer) if len(gram) == 3} for answer in answers]
    text = pl.concat_str("title", "text").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
    grams = pl.lit(pl.Series(sorted(set().union(*wanted)), dtype=pl.String)).implode()
    found = documents.select(gram=text.str.extract_many(grams, overlapping=True).list.unique())
    rows = found.with_row_index("row").explode("gram").drop_nulls().group_by("gram").agg("row")
    postings = {gram: held.to_numpy() for gram, held in zip(rows["gram"], rows["row"], strict=True)}
    holders = []
    for own in wanted:
        held = [postings[gram] for gram in own if gram in postings]
        shared = np.bincount(np.concatenate([np.zeros(0, np.intp), *held]), minlength=documents.height)
        needed = max(MIN_OVERLAP * len(own), NEAR_BEST * shared.max(initial=0), min(len(own), MIN_SHARED), 1)
        holders.append(set(documents["id"].gather(np.flatnonzero(shared >= needed))))
    return holders
