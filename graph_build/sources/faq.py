"""A collection's sources as one corpus of questions and answers."""

from dataclasses import dataclass
from pathlib import PurePosixPath

import polars as pl

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.kind import REJECTS, Corpus
from graph_build.sources.columns import Choice, choose_columns, expected_names
from graph_build.sources.files import SourceFile, list_files
from graph_build.sources.formats import READERS, read_tables
from graph_build.sources.records import Record, identify, make_records
from graph_build.sources.table import Reject

RECORDS = pl.Schema(dict.fromkeys(Record._fields, pl.String))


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
    return inspect_sources(collection).corpus


def inspect_sources(collection: Collection) -> Inspection:
    """Read the sources, and tell what was understood of each."""
    parts, skipped, rejects = [], {}, []
    places: dict[Record, str] = {}
    files = list_files(collection.sources)
    benchmarks = {PurePosixPath(f.location).parent for f in files if f.stem == "corpus" and f.suffix == ".jsonl"}
    for file in files:
        if reason := _reason_to_skip(file, benchmarks):
            skipped[file.place] = reason
            continue
        for table in read_tables(file, expected_names(collection.columns)):
            choice = choose_columns(table, collection.columns)
            parts.append(Part(table.place, file.suffix[1:], choice, len(table.rows) + len(table.rejects)))
            rejects += table.rejects
            for result in make_records(table, choice):
                if isinstance(result, Reject):
                    rejects.append(result)
                elif result[1] in places:
                    rejects.append(Reject.of(result[0], f"it repeats {places[result[1]]}", result[1].title))
                else:
                    places[result[1]] = result[0]
    if not places:
        raise InputError("Nothing usable was found.")
    records = pl.DataFrame(sorted(identify(list(places))), schema=RECORDS, orient="row")
    return Inspection(parts, skipped, Corpus(records, pl.DataFrame(rejects, schema=REJECTS, orient="row")))


def _reason_to_skip(file: SourceFile, benchmarks: set[PurePosixPath]) -> str | None:
    if not file.relative:
        return None
    if file.suffix not in READERS:
        return "this format is not supported"
    if file.stem != "corpus" and benchmarks.intersection(PurePosixPath(file.location).parents):
        return "only corpus.jsonl is read from a BEIR folder"
    return None
