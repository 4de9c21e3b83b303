"""CSV and TSV. A stray quote costs its own row, and never swallows the next ones."""

import csv
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from graph_build.errors import InputError
from graph_build.sources import limits
from graph_build.sources.files import SourceFile
from graph_build.sources.table import HEADER_SEARCH_ROWS, Reject, Table, find_header, name_columns, name_key
from graph_build.sources.tables.columns import names_question_and_answer

DELIMITERS = ",\t;|"


class _Row(NamedTuple):
    line: int
    cells: list[str] | None  # None where the quoting is broken


def has_header(file: SourceFile, expected: Collection[str]) -> bool:
    first = file.text().lstrip().partition("\n")[0]
    return any(names_question_and_answer(first.split(delimiter), expected) for delimiter in DELIMITERS)


def read_delimited(file: SourceFile, expected: Collection[str]) -> list[Table]:
    text = file.data_text()
    csv.field_size_limit(limits.MAX_UNPACKED_BYTES)
    lines = [f"{line}\n" for line in text.split("\n")]
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):  # Excel's own way to name the delimiter
        delimiter, lines[0] = hint[1], "\n"
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _fit(lines, candidate, expected))
    start, header = _header(lines, delimiter, expected)
    if not header:
        return []
    body: list[list[str]] = []
    places, rejects = [], []
    for number, cells in _parse(lines, start, delimiter, len(header), file.place):
        if cells is None:
            reason = 'a quote in this row is not closed; write a quote inside a quoted cell as ""'
        elif any(cell.strip() for cell in cells[len(header) :]):
            reason = f"it has {len(cells)} cells and the header {len(header)}; quote cells that hold {delimiter!r}"
        else:
            # Programs write every cell of every row, so one short row with no newline after it was cut off.
            is_cut = number == len(lines) and len(cells) < len(header) and cells[0][:1].isalnum()
            if is_cut and all(len(row) >= len(header) for row in body):
                raise InputError(
                    f"{file.place}, line {number}: the file ends in the middle of a row. Complete the row, or copy the "
                    "file again if it is half-written."
                )
            if [cell.lstrip("\ufeff") for cell in cells] != header:  # files joined end to end repeat it
                body.append(cells)
                places.append(f"line {number}")
            continue
        rejects.append(Reject.of(f"{file.place}, line {number}", reason, lines[number - 1]))
    return [Table(file.place, name_columns(header, body), places, rejects)]


def _top(lines: list[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """The first filled rows, each with the number of its last line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return list(islice(((reader.line_num, row) for row in reader if "".join(row).strip()), HEADER_SEARCH_ROWS))


def _header(lines: list[str], delimiter: str, expected: Collection[str]) -> tuple[int, list[str]]:
    top = _top(lines, delimiter)
    return top[find_header([row for _, row in top], expected)] if top else (0, [])


def _fit(lines: list[str], delimiter: str, expected: Collection[str]) -> tuple[int, int]:
    """How many expected names the delimiter brings out, and then how many rows it splits like the header."""
    _, header = _header(lines, delimiter, expected)
    known = set(map(name_key, header)).intersection(map(name_key, expected))
    return len(known), sum(len(row) == len(header) > 1 for _, row in _top(lines, delimiter))


def _parse(lines: list[str], done: int, delimiter: str, width: int, place: str) -> Iterator[_Row]:
    """The filled rows after line `done`. Reading starts afresh after a broken one."""
    # In prose a comma has a space after it, or stands inside a number.
    separator = re.compile(rf"{re.escape(delimiter)}(?! |\d{{3}}(?!\d))")

    def opens_row(line: str) -> bool:
        return len(separator.findall(line)) >= width - 1

    def is_row(line: str, first_cell: str) -> bool:
        *cells, _ = separator.split(line)
        return len(cells) == width - 1 > 0 and (
            any(cell.endswith("?") for cell in cells) or (cells[0].isdecimal() and first_cell.isdecimal())
        )

    while done < len(lines):
        offset = done
        rest = (lines[index] for index in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                end = offset + reader.line_num
                # Two stray quotes make valid CSV of the rows between them.
                if end > done + 1 and all(is_row(line, cells[0]) for line in lines[done + 1 : end] if line.strip()):
                    break
                if any(cell.strip() for cell in cells):
                    yield _Row(done + 1, cells)
                done = end
            else:
                return
        except csv.Error as error:
            if "end of data" in str(error) and not any(map(opens_row, lines[done + 1 :] if width > 1 else [])):
                raise InputError(
                    f"{place}, line {done + 1}: a quote opens here and is never closed. Close it, or copy the file "
                    "again if it is half-written."
                ) from None
        typed = _split_as_typed(lines[done], delimiter)
        done += 1
        yield _Row(done, typed)
        # The further lines of a broken cell are no rows of their own.
        while typed is None and done < len(lines) and not opens_row(lines[done]):
            done += 1
            if lines[done - 1].strip():
                yield _Row(done, None)


def _split_as_typed(line: str, delimiter: str) -> list[str] | None:
    """A line such as `"안심" 서비스란?,…`, whose quotes are paired but were not written by CSV's rules."""
    mark = re.escape(delimiter)
    pattern = rf' *(?:"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}'
    found = re.findall(pattern, line.rstrip("\n") + delimiter)
    if any(bare.count('"') % 2 for _, bare in found):
        return None
    return [quoted.replace('""', '"') or bare for quoted, bare in found]
