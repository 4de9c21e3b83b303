"""Which reader takes which file. A reader's libraries are imported when its format first turns up."""

from collections.abc import Collection
from importlib import import_module

import polars as pl

from graph_build.errors import InputError
from graph_build.sources.files import SourceFile
from graph_build.sources.table import Table
from graph_build.sources.text import normalise

TABLE_READERS = {
    **dict.fromkeys([".csv", ".tsv"], "delimited.read_delimited"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "sheets.read_sheets"),
    **dict.fromkeys([".jsonl", ".ndjson"], "nested.read_json_lines"),
    ".json": "nested.read_json",
}
READERS = TABLE_READERS


def read_tables(file: SourceFile, expected: Collection[str]) -> list[Table]:
    """A file's tables, of which at least one has rows. `expected` column names help to find a header."""
    if file.suffix not in READERS:
        raise InputError(f"{file.place}: this format is not supported. Use one of {', '.join(READERS)}.")
    module, function = READERS[file.suffix].split(".")
    tables: list[Table] = getattr(import_module(f"graph_build.sources.{module}"), function)(file, expected)
    if not any(table.rows or table.rejects for table in tables):
        raise InputError(f"{file.place}: the file is empty, or has no rows. Restore it, or remove it from the sources.")
    return tables


def read_table(location: str, expected: Collection[str] = ()) -> pl.DataFrame:
    """A CSV, spreadsheet, JSON or JSONL file as normalised, stripped String columns, with "" for empty cells.

    Sheets are stacked. Naming the `expected` columns helps to find a header below a title. A broken row is an error.
    """
    frames = []
    for table in read_tables(SourceFile(location), expected):
        for reject in table.rejects:
            raise InputError(f"{reject.place}: {reject.reason}.")
        columns = {
            normalise(name): [normalise(cell).strip() for cell in cells] for name, cells in table.columns.items()
        }
        frames.append(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)))
    return pl.concat(frames, how="diagonal").fill_null("")
