"""Reads golden sets and files of questions."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import PurePosixPath

import polars as pl

from graph_build.errors import InputError
from graph_build.search.golden import GOLDEN
from graph_build.sources.files import list_files
from graph_build.sources.formats import read_frames, read_table
from graph_build.sources.table import name_key

# Patterns for each column's name, without spaces, punctuation or a remark in brackets. The earliest to fit is taken.
_EXPECTED = "(?:기대|예상|모범|정답|expected|gold|correct|reference)"
QUESTION = (
    "(?:사용자|고객|테스트|평가|예상|user|test)(?:질문|질의|문의|발화|question|query|input)(?:내용)?",
    "(?:질문|질의|문의|발화)(?:내용|문)?|questions?|query|q",
    "text",
)
DOCUMENT = (
    rf"(?:{_EXPECTED}|answer)(?:faq|문서|doc|document)?(?:번호|ids?|no)\d?|(?:faq|문서|doc|document|corpus)(?:번호|ids?|no)\d?",
    rf"{_EXPECTED}(?:faq|문서|doc|document)(?:제목|title)?\d?|(?:정답|faq)(?:질문|제목)|document",
)
ANSWER = (f"정답|{_EXPECTED}(?:답변|답안|정답|응답|answer|output)|groundtruth", "expected|reference|답변|응답|answer|a")
# What tells a header from a title above it.
_USUAL = ("질문", "정답", "정답번호", "기대답변", "답변", "question", "query", "text", "answer", "docid", "_id")


def _columns(table: pl.DataFrame, patterns: Sequence[str]) -> list[pl.Series]:
    """Those of the first pattern that fits a filled column, or else those that fit and are empty."""
    keys = [name_key(name.partition("(")[0]) for name in table.columns]
    groups = [
        [column for column, key in zip(table, keys, strict=True) if re.fullmatch(pattern, key)] for pattern in patterns
    ]
    filled = ([column for column in group if (column != "").any()] for group in groups)
    return next(filter(None, chain(filled, groups)), [])


def _lacks(table: pl.DataFrame, location: str, advice: str) -> InputError:
    return InputError(f"{location}: its columns are {', '.join(table.columns)}. It needs {advice}.")


def _require(table: pl.DataFrame, location: str, patterns: Sequence[str], advice: str) -> pl.Series:
    if not (columns := _columns(table, patterns)):
        raise _lacks(table, location, advice)
    return columns[0]


def read_queries(location: str) -> pl.DataFrame:
    """`id` and `question`, in the order of the file."""
    table = read_table(location, _USUAL)
    ids = table["_id"] if "_id" in table else _require(table, location, ["id|queryid|번호"], 'one named "_id"')
    return pl.DataFrame({"id": ids, "question": _require(table, location, ["text", *QUESTION], 'one named "text"')})


def read_golden(location: str) -> pl.DataFrame:
    """A sheet, or a BEIR folder, as a sorted GOLDEN table."""
    files = {file.relative: file.location for file in list_files([location]) if file.relative}
    rows = _read_beir(location, files) if files else _read_sheets(location)
    rows = rows.select(GOLDEN.names()).filter(pl.col("question") != "").unique().sort(pl.all())
    if rows.is_empty():
        raise InputError(f"{location}: it holds no golden question. Add some, each with its expected answer.")
    return rows


def _read_sheets(location: str) -> pl.DataFrame:
    sheets = read_frames(location, _USUAL)
    # A sheet with none of the columns is a cover, or notes.
    golden = [sheet for sheet in sheets if _columns(sheet, [*QUESTION, *DOCUMENT, *ANSWER])] or sheets
    return pl.concat(_read_sheet(sheet, location) for sheet in golden)


def _read_sheet(sheet: pl.DataFrame, location: str) -> pl.DataFrame:
    question = _require(sheet, location, QUESTION, 'one named "질문" or "question"')
    documents, answers = _columns(sheet, DOCUMENT), _columns(sheet, ANSWER)
    if not documents and not answers:
        raise _lacks(sheet, location, '"정답" or "answer" for a text, or "정답 번호" or "doc_id" for an id')
    blank = pl.lit("")
    rows = sheet.select(question=question, document=next(iter(documents), blank), answer=next(iter(answers), blank))
    further = (rows.with_columns(document=column).filter(column != "") for column in documents[1:])
    return pl.concat([rows, *further])


def _read_beir(location: str, files: dict[str, str]) -> pl.DataFrame:
    splits = sorted(name for name in files if PurePosixPath(name).match("qrels/*.tsv"))
    if "queries.jsonl" not in files or not splits:
        raise InputError(
            f"{location}: a golden folder needs queries.jsonl and qrels/test.tsv. Or name one spreadsheet."
        )
    place = files["qrels/test.tsv" if "qrels/test.tsv" in files else splits[0]]
    table = read_table(place, ["query-id", "corpus-id", "score"])
    query, document, score = (
        _require(table, place, [name], "query-id, corpus-id and score") for name in ("queryid", "corpusid", "score")
    )
    labels = table.select(id=query, document=document, score=score.cast(pl.Float64, strict=False))
    if labels["score"].has_nulls():
        raise InputError(f"{place}: a score is not a number. Write 1 for a relevant document and 0 for another.")
    return (
        read_queries(files["queries.jsonl"])
        .join(labels.filter(pl.col("score") > 0), on="id")
        .with_columns(answer=pl.lit(""))
    )
