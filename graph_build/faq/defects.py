"""Faults in the FAQ itself, for its owners to mend."""

from collections.abc import Iterator

import polars as pl

from graph_build.faq.mismatch import misplaced_answers, other_products
from graph_build.faq.terms.entities import Entities
from graph_build.faq.text.sequence import WordSequence
from graph_build.kind import Tables
from graph_build.sources.privacy import PERSONAL_NUMBER, mask

# The most urgent first.
KINDS = ("personal_number", "title_mismatch", "conflicting_answers", "empty_answer", "duplicate")
# A title that more documents than this share is a heading, and no question.
MAX_SAME_QUESTION = 5
_QUOTED = 60

Defects = Iterator[tuple[int, str, str]]


def _letters(text: pl.Expr) -> pl.Expr:
    """What stays the same when only spacing, case or punctuation differs. The point in 1.5 is no punctuation."""
    return text.str.to_lowercase().str.replace_all(r"(\d\.\d)|[^\w%]", "$1")


def _repeats(documents: pl.DataFrame) -> Defects:
    rows = documents.with_row_index("row").with_columns(question=_letters(pl.col("title")))
    rows = rows.filter(pl.col("question").is_duplicated())
    # Only answers that begin alike need comparing to the end.
    rows = rows.with_columns(answer=_letters(pl.col("text").str.head(4 * _QUOTED)).str.head(_QUOTED))
    alike = pl.struct("question", "answer").is_duplicated()
    rows = rows.with_columns(answer=_letters(pl.when(alike).then("text").otherwise("answer")))
    copies = rows.with_columns(original=pl.col("id").first().over("question", "answer"))
    for row, original in copies.filter(pl.col("id") != pl.col("original")).select("row", "original").rows():
        yield row, "duplicate", f"The question and the answer are those of {original}."
    # The same words can be another question in another category.
    groups = rows.filter(pl.col("question") != "").group_by("question", "category").agg("row", "id", "answer")
    for _, _, *columns in groups.filter(pl.col("answer").list.n_unique().is_between(2, MAX_SAME_QUESTION)).rows():
        members = list(zip(*columns, strict=True))
        for row, _, answer in members:
            other = next(name for _, name, text in members if text != answer)
            yield row, "conflicting_answers", f"{other} gives another answer to the same question."


def _empty_answers(sequence: WordSequence, documents: int) -> Defects:
    answered = sequence.words["document"].filter(~sequence.words["in_title"] & ~sequence.words["boilerplate"])
    for row in set(range(documents)).difference(answered.unique().to_list()):
        yield row, "empty_answer", "The answer has no words of its own."


def _personal_numbers(documents: pl.DataFrame) -> Defects:
    for column, part in (("title", "question"), ("text", "answer")):
        for row in documents[column].str.contains(PERSONAL_NUMBER).arg_true():
            if mask(text := documents[column][row]) != text:
                detail = f"The {part} holds what looks like a resident registration or card number."
                yield row, "personal_number", detail


def find_defects(tables: Tables, sequence: WordSequence, entities: Entities) -> pl.DataFrame:
    """document (its id), defect and detail, with personal numbers masked."""
    documents = tables["documents"]
    found = [*_personal_numbers(documents), *_empty_answers(sequence, documents.height), *_repeats(documents)]
    if documents["title"].ne("").any():
        mismatches = dict(other_products(entities, documents)) | misplaced_answers(sequence, documents)
        found += [(row, "title_mismatch", detail) for row, detail in mismatches.items()]
    rows = []
    for row, defect, detail in sorted(found, key=lambda defect: (KINDS.index(defect[1]), defect)):
        # Masking comes first, since half a number is no longer recognised.
        question = mask(documents["title"][row])[:_QUOTED]
        rows.append((mask(documents["id"][row]), defect, f'"{question}": {mask(detail)}' if question else mask(detail)))
    return pl.DataFrame(rows, dict.fromkeys(("document", "defect", "detail"), pl.String), orient="row")
