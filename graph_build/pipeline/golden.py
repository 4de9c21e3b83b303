"""Reads golden sets and files of questions."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import polars as pl

from graph_build.errors import InputError
from graph_build.search.golden import GOLDEN
from graph_build.sources.files import list_files
from graph_build.sources.formats import read_table

# The names of each column, without spaces or punctuation. The earliest that a sheet has is taken.
QUESTION = ("질문", "질의", "문의", "사용자질문", "테스트질문", "질문내용", "question", "query", "q", "text")
DOCUMENT = (
    *("정답번호", "정답id", "정답문서", "정답문서id", "정답faq번호", "문서번호", "문서id", "faq번호", "faqid"),
    *("expectedid", "goldid", "answerid", "documentid", "docid", "corpusid", "document"),
)
ANSWER = (
    *("정답", "기대답변", "예상답변", "모범답변", "모범답안", "정답답변", "답변", "응답"),
    *("expectedanswer", "goldanswer", "groundtruth", "expected", "reference", "answer", "a"),
)


def _column(table: pl.DataFrame, names: Sequence[str]) -> pl.Expr | None:
    plain = {"".join(filter(str.isalnum, column.lower())): at for at, column in enumerate(table.columns)}
    return next((pl.nth(plain[name]) for name in names if name in plain), None)


def _require(table: pl.DataFrame, location: str, names: Sequence[str], advice: str) -> pl.Expr:
    if (column := _column(table, names)) is None:
        raise InputError(f"{location}: its columns are {', '.join(table.columns)}. It needs {advice}.")
    return column


def read_queries(location: str) -> pl.DataFrame:
    """`id` and `question`, in the order of the file."""
    table = read_table(location, ["_id", *QUESTION])
    return table.select(
        id=_require(table, location, ["id", "queryid", "번호"], 'one named "_id"'),
        question=_require(table, location, QUESTION, 'one named "text"'),
    )


def read_golden(location: str) -> pl.DataFrame:
    """A sheet, or a BEIR folder, as a sorted GOLDEN table."""
    files = {file.relative: file.location for file in list_files([location]) if file.relative}
    rows = _read_beir(location, files) if files else _read_sheet(location)
    rows = rows.select(GOLDEN.names()).filter(pl.col("question") != "").unique().sort(pl.all())
    if rows.is_empty():
        raise InputError(f"{location}: it holds no golden question. Add some, each with its expected answer.")
    return rows


def _read_sheet(location: str) -> pl.DataFrame:
    table = read_table(location, [*QUESTION, *DOCUMENT, *ANSWER])
    question = _require(table, location, QUESTION, 'one named "질문" or "question"')
    _require(
        table, location, [*DOCUMENT, *ANSWER], '"정답" or "answer" for a text, or "정답 번호" or "doc_id" for an id'
    )
    document, answer = (
        pl.lit("") if (found := _column(table, names)) is None else found for names in (DOCUMENT, ANSWER)
    )
    return table.select(question=question, document=document, answer=answer)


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
