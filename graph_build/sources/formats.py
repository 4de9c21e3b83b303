"""Which reader takes which file. A reader's libraries are imported when its format first turns up."""

import gc
import re
from collections.abc import Collection
from importlib import import_module
from typing import Any

import polars as pl

from graph_build.errors import InputError
from graph_build.sources.documents.splitting import split_document
from graph_build.sources.files import SourceFile
from graph_build.sources.table import Table
from graph_build.sources.tables.delimited import has_header, read_delimited
from graph_build.sources.text import normalise

_TABLE_READERS = {
    **dict.fromkeys([".csv", ".tsv"], "tables.delimited.read_delimited"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "tables.sheets.read_sheets"),
    **dict.fromkeys([".jsonl", ".ndjson"], "tables.nested.read_json_lines"),
    ".json": "tables.nested.read_json",
    ".parquet": "tables.nested.read_parquet",
}
_DOCUMENT_READERS = {
    **dict.fromkeys([".html", ".htm"], "documents.pages.read_page"),
    **dict.fromkeys([".md", ".markdown"], "documents.plain.read_markdown"),
    ".txt": "documents.plain.read_plain_text",
    ".docx": "documents.word.read_docx",
    ".pdf": "documents.pdf.read_pdf",
    ".hwp": "documents.hangul.read_hwp",
    ".hwpx": "documents.hangul.read_hwpx",
}
SUFFIXES = (*_TABLE_READERS, *_DOCUMENT_READERS)
# What a web site's "download as Excel" often gives, and Excel opens.
_WEB_PAGE = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|meta|style|body|table)\b")
_DOCUMENTS_EXTRA = {"docx", "lxml", "olefile", "pypdfium2"}


def read_tables(file: SourceFile, expected: Collection[str]) -> list[Table]:
    """A file's tables that have rows. `expected` column names help to find a header."""
    if file.suffix not in SUFFIXES:
        raise InputError(f"{file.place}: this format is not supported. Save it as one of {', '.join(SUFFIXES)}.")
    tables: list[Table]
    if file.suffix == ".xls" and _WEB_PAGE.match(file.read()):
        tables = _read_document(file, ".html", expected)
    elif file.suffix in _TABLE_READERS:
        tables = _load(_TABLE_READERS[file.suffix], file)(file, expected)
    elif file.suffix == ".txt" and has_header(file, expected):  # Excel's "Unicode text"
        tables = read_delimited(file, expected)
    else:
        tables = _read_document(file, file.suffix, expected)
    tables = [table for table in tables if table.rows or table.rejects]
    if not tables:
        raise InputError(f"{file.place}: the file is empty, or has no rows. Restore it, or remove it from the sources.")
    return tables


def _read_document(file: SourceFile, suffix: str, expected: Collection[str]) -> list[Table]:
    blocks = _load(_DOCUMENT_READERS[suffix], file)(file)
    # Parsers leave their trees in cycles, megabytes for each DOCX, and the commands run without the collector.
    gc.collect(0)
    return split_document(file, blocks, expected)


def _load(reader: str, file: SourceFile) -> Any:
    module, function = reader.rsplit(".", 1)
    try:
        return getattr(import_module(f"graph_build.sources.{module}"), function)
    except ModuleNotFoundError as error:
        if error.name not in _DOCUMENTS_EXTRA:
            raise
        raise InputError(f"{file.place}: this format needs an extra: pip install 'graph-build[documents]'") from None


def read_table(location: str, expected: Collection[str] = ()) -> pl.DataFrame:
    """A CSV, spreadsheet, JSON or JSONL file as normalised, stripped String columns, with "" for empty cells.

    Sheets are stacked. Naming the `expected` columns helps to find a header below a title. A broken row is an error.
    """
    return pl.concat(read_frames(location, expected), how="diagonal").fill_null("")


def read_frames(location: str, expected: Collection[str] = ()) -> list[pl.DataFrame]:
    """As `read_table`, with each sheet apart."""
    frames = []
    for table in read_tables(SourceFile(location), expected):
        for reject in table.rejects:
            raise InputError(f"{reject.place}: {reject.reason}.")
        columns = {normalise(name): [normalise(cell).strip() for cell in cells] for name, cells in table.all_columns()}
        frames.append(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)))
    return frames
