"""CSV and TSV. A stray quote costs its own row, and never swallows the next ones."""

import csv
import re
from collections.abc import Collection, Iterator
from itertools import islice

from graph_build.errors import InputError
from graph_build.sources import limits
from graph_build.sources.files import SourceFile
from graph_build.sources.table import HEADER_SEARCH_ROWS, Reject, Table, find_header, name_columns, name_key

DELIMITERS = ",\t;|"


def read_delimited(file: SourceFile, expected: Collection[str]) -> list[Table]:
    text = file.text()
    csv.field_size_limit(limits.MAX_UNPACKED_BYTES)
    lines = [f"{line}\n" for line in text.split("\n")]
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):  # Excel's own way to name the delimiter
        delimiter, lines[0] = hint[1], "\n"
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _fit(lines, candidate, expected))
    parsed = list(_parse(lines, delimiter, file.place))
    sound = [(number, cells) for number, cells in parsed if cells is not None]
    if not sound:
        return []
    start, header = sound[find_header([cells for _, cells in sound[:HEADER_SEARCH_ROWS]], expected)]
    last, last_cells = sound[-1]
    if last_cells and len(last_cells) < len(header) and not text.endswith("\n") and len(last_cells) > 1:
        raise InputError(f"{file.place}, line {last}: the file ends in the middle of a row. Is it half-written?")

    body, rows, rejects = [], [], []
    for number, cells in parsed:
        if number <= start or cells == header:
            continue
        if cells is None:
            reason = 'a quote is not closed; write a quote inside a quoted cell as ""'
        elif any(cell.strip() for cell in cells[len(header) :]):
            reason = f"it has {len(cells)} cells and the header {len(header)}; quote cells that hold {delimiter!r}"
        else:
            body.append(cells)
            rows.append(f"line {number}")
            continue
        rejects.append(Reject.of(f"{file.place}, line {number}", reason, lines[number - 1]))
    return [Table(file.place, name_columns(header, body), rows, rejects)]


def _fit(lines: list[str], delimiter: str, expected: Collection[str]) -> tuple[int, int]:
    """How many expected names the delimiter brings out, and then how many rows it splits like the header."""
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    top = list(islice(filter(any, rows), HEADER_SEARCH_ROWS))
    header = top[find_header(top, expected)] if top else []
    if len(header) < 2:
        return 0, 0
    return len(set(map(name_key, header)) & set(map(name_key, expected))), sum(len(row) == len(header) for row in top)


def _parse(lines: list[str], delimiter: str, place: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each filled row's first line number and cells; None for a row whose quoting is broken."""
    done = 0
    while done < len(lines):
        offset = done
        rest = (lines[index] for index in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells):
                    yield done + 1, cells
                done = offset + reader.line_num
        except csv.Error:
            if (
                (offset + reader.line_num == len(lines)
                and done + 1 < len(lines))
                or (not lines[-1].strip("\n") == ""
                and done + 1 == len(lines))
            ):
                raise InputError(
                    f"{place}, line {done + 1}: a quote opens here and is never closed. Close it, or copy the file "
                    "again if it is half-written."
                ) from None
            done += 1
            yield done, None
