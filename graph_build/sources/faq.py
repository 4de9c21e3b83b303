"""A collection's sources as one corpus of questions and answers."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import PurePosixPath

import polars as pl

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.kind import REJECTS, REPEAT, Corpus
from graph_build.sources.files import SourceFile, list_files
from graph_build.sources.formats import SUFFIXES, read_tables
from graph_build.sources.other_kinds import refuse_other_kinds
from graph_build.sources.records import Record, identify, make_records
from graph_build.sources.table import Reject, Table
from graph_build.sources.tables.columns import (
    Choice,
    choose_columns,
    column_error,
    expected_names,
    find_named,
    hides_questions,
    is_about_something_else,
    lacks_questions,
)

RECORDS = pl.Schema(dict.fromkeys(Record._fields, pl.String))
_UNSUPPORTED = "this format is not supported"
_TERM_FILE = "it is one of the collection's term files"
_GOLDEN_SET = "it is the collection's golden set"
_QUERY = re.compile(r"postgres(?:ql)?(?:\+env)?://")
_ABOUT_THE_FOLDER = re.compile(r"(?i)readme|licen[sc]e|changelog")
_SHOWN = 5  # places in warnings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Part:
    """A file, a sheet or a query that was read."""

    place: str
    format: str
    columns: Choice
    rows: int


@dataclass(frozen=True)
class Inspection:
    parts: list[Part]
    skipped: dict[str, str]  # place -> reason
    corpus: Corpus


def read_faq(collection: Collection) -> Corpus:
    inspection = inspect_sources(collection)
    if unread := [place for place, reason in inspection.skipped.items() if reason == _UNSUPPORTED]:
        logger.warning("%d files were not read, since their format is not supported: %s", len(unread), unread[:_SHOWN])
    return inspection.corpus


def inspect_sources(collection: Collection) -> Inspection:
    """Read the sources, and tell what was understood of each."""
    parts: list[Part] = []
    skipped: dict[str, str] = {}
    rejects: list[Reject] = []
    places: dict[Record, str] = {}
    unasked: list[Table] = []
    unseen = collection.columns.model_dump(exclude_none=True)
    for format_name, table in _tables(collection, skipped):
        choice = choose_columns(table, collection.columns) if table.rows else Choice("")
        if table.rows and lacks_questions(table, choice, collection.columns):
            if hides_questions(table, choice):
                raise _no_questions(table)
            unasked.append(table)
        unseen = {role: name for role, name in unseen.items() if not find_named(table, name)}
        parts.append(Part(table.place, format_name, choice, len(table.rows) + len(table.rejects)))
        rejects += table.rejects
        for result in make_records(table, choice) if table.rows else []:
            if isinstance(result, Reject):
                rejects.append(result)
                continue
            place, record = result
            if record in places:
                rejects.append(Reject.of(f"{place} (as {places[record]})", REPEAT, record.title or record.text))
            else:
                places[record] = place
    # Alone, such tables most likely have their questions under another name. Beside FAQs, they are more answers.
    if unasked and len(unasked) == sum(bool(part.columns.answer) for part in parts):
        raise _no_questions(unasked[0])
    for table in unasked[:_SHOWN]:
        logger.warning("%s Until then, its answers are read without questions.", _no_questions(table))
    for role, name in unseen.items():
        raise column_error(table, role, f'there is no {role} column "{name}"', table.columns)
    if not places:
        raise InputError(f"{rejects[0].place}: {rejects[0].reason}, and no other row is usable. Check the source.")
    records = pl.DataFrame(sorted(identify(list(places))), schema=RECORDS, orient="row")
    return Inspection(parts, skipped, Corpus(records, pl.DataFrame(rejects, schema=REJECTS, orient="row")))


def _no_questions(table: Table) -> InputError:
    return column_error(table, "question", "there is no question column, or it is empty", table.columns)


def _tables(collection: Collection, skipped: dict[str, str]) -> Iterator[tuple[str, Table]]:
    """Each table with its format's name. What is passed over is noted in `skipped`."""
    for number, source in enumerate(filter(_QUERY.match, collection.sources), 1):
        from graph_build.sources.tables.database import read_query

        yield "postgresql", read_query(source, f"PostgreSQL source {number}")
    for file in _files(collection, skipped):
        tables = read_tables(file, expected_names(collection.columns))
        kept = [table for table in tables if not is_about_something_else(table, collection.columns)] or tables
        read = {table.place for table in kept}
        skipped |= {table.place: "it has no question or answer column" for table in tables if table.place not in read}
        for table in kept:
            # Only among several does a sheet's name say what its rows are about.
            yield file.suffix[1:], table if len(kept) > 1 or not table.sheet else replace(table, sheet="")


def _files(collection: Collection, skipped: dict[str, str]) -> list[SourceFile]:
    own = {_real(value): _TERM_FILE for _, value in collection.terms if isinstance(value, str)}
    if golden := collection.search.golden:
        own |= {_real(f"{golden.rstrip('/')}/{part}"): _GOLDEN_SET for part in ("", "queries.jsonl", "qrels")}
    chosen: dict[str, SourceFile] = {}
    for location in filterfalse(_QUERY.match, collection.sources):
        files = list_files([location])
        jsonl = {(PurePosixPath(file.location).parent, file.stem) for file in files if file.suffix == ".jsonl"}
        benchmarks = {folder for folder, stem in jsonl if stem == "corpus" and (folder, "queries") in jsonl}
        reasons = {file: _reason_to_skip(file, benchmarks, own) for file in files}
        if "kind" not in collection.model_fields_set:
            refuse_other_kinds([file for file in files if not reasons[file]] or files)
        if all(reasons.values()):
            raise InputError(f"{location}: there is no file to read in it. Add files ending in {', '.join(SUFFIXES)}.")
        skipped |= {file.place: reason for file, reason in reasons.items() if reason}
        chosen |= {file.location: file for file, reason in reasons.items() if not reason}
    return list(chosen.values())


def _real(location: str) -> str:
    return location.rstrip("/") if "://" in location else os.path.realpath(location)


def _reason_to_skip(file: SourceFile, benchmarks: set[PurePosixPath], own: Mapping[str, str]) -> str | None:
    """`own` says what the collection's other files are, by their real paths."""
    if not file.relative:
        return None
    if benchmarks and file.stem != "corpus" and benchmarks.intersection(PurePosixPath(file.location).parents):
        return "only corpus.jsonl is read from a BEIR folder"
    folder = (real := file.real or file.location).rpartition("/")[0]
    if reason := own.get(folder if folder.endswith("/qrels") else real):
        return reason
    if file.suffix == ".toml":
        return "it holds settings"
    if _ABOUT_THE_FOLDER.fullmatch(file.stem):
        return "it describes the folder"
    return None if file.suffix in SUFFIXES else _UNSUPPORTED
