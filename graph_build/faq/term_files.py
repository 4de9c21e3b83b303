"""A collection's own dictionary, synonyms, stop terms and patterns: plain files, read into tables."""

import json
import re
from collections.abc import Iterator

import polars as pl

from graph_build.config.faq import Terms
from graph_build.errors import InputError
from graph_build.kind import Tables
from graph_build.korean.keys import term_key
from graph_build.korean.words import MAX_WORD_LENGTH
from graph_build.sources.text import normalise, read_text

_COLUMNS = {
    "dictionary": ("term", "type"),
    "synonyms": ("term", "same_as"),
    "stop_terms": ("term",),
    "patterns": ("label", "pattern"),
}
# A comma between digits is part of a number.
_SEPARATOR = re.compile(r"[\t=]|(?<!\d),|,(?!\d)")

Rows = Iterator[tuple[str | None, ...]]


def _lines(location: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(read_text(location).split("\n"), 1):
        if normalise(line).strip()[:1] not in ("", "#"):
            yield f"{location}, line {number}", line


def _cells(location: str) -> Iterator[tuple[str, list[str]]]:
    for place, line in _lines(location):
        cells = [" ".join(cell.replace('"', "").split()) for cell in _SEPARATOR.split(normalise(line))]
        if any(len(cell) > MAX_WORD_LENGTH for cell in cells):
            raise InputError(f"{place}: a term is longer than {MAX_WORD_LENGTH} characters. Write one term per line.")
        if any(cells):
            yield place, [cell for cell in cells if cell]


def _dictionary(location: str) -> Rows:
    for place, cells in _cells(location):
        if len(cells) > 2:
            raise InputError(f"{place}: found {len(cells)} values. Write one term and, after a comma, its type.")
        yield cells[0], cells[1] if len(cells) > 1 else None


def _synonyms(location: str) -> Rows:
    groups: dict[str, str] = {}
    for place, cells in _cells(location):
        if len(cells) < 2:
            raise InputError(f"{place}: {cells[0]} has no synonym. Write the names of one thing with commas between.")
        for cell in cells:
            if term_key(other := groups.setdefault(term_key(cell), cells[0])) != term_key(cells[0]):
                raise InputError(f"{place}: {cell} is already a synonym of {other}. Join the two lines into one.")
            yield cell, cells[0]


def _stop_terms(location: str) -> Rows:
    return ((cell,) for _, cells in _cells(location) for cell in cells)


def _patterns(location: str) -> Rows:
    from graph_build.korean.patterns import check_pattern

    for place, line in _lines(location):
        try:
            entry = json.loads(line)
            if not (isinstance(entry, dict) and isinstance(entry.get("label"), str) and entry.get("pattern")):
                raise ValueError("a label or a pattern is missing")
            check_pattern(entry["pattern"])
        except (ValueError, RecursionError, re.error) as error:
            raise InputError(
                f"{place}: {' '.join(str(error).split())}. Write one spaCy pattern per line, such as "
                '{"label": "product", "pattern": [{"TEXT": "내일"}, {"TEXT": "적금"}]}.'
            ) from None
        yield normalise(entry["label"]), json.dumps(entry["pattern"])


def _table(name: str, rows: Rows) -> pl.DataFrame:
    return pl.DataFrame(list(rows), dict.fromkeys(_COLUMNS[name], pl.String), orient="row").unique().sort(pl.all())


def read_term_files(terms: Terms) -> Tables:
    readers = {"dictionary": _dictionary, "synonyms": _synonyms, "stop_terms": _stop_terms, "patterns": _patterns}
    return {name: _table(name, read(location)) for name, read in readers.items() if (location := getattr(terms, name))}


def term_file(tables: Tables, name: str) -> pl.DataFrame:
    """One of the files' tables; empty if the collection has no such file."""
    return tables[name] if name in tables else _table(name, iter(()))


def dictionary_of(tables: Tables) -> list[str]:
    """The user's terms, which Kiwi must keep whole."""
    return term_file(tables, "dictionary")["term"].to_list()
