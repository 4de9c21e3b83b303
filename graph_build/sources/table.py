"""What every format is read into: rows of text under column names."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import lru_cache
from itertools import zip_longest
from statistics import median_high
from typing import NamedTuple

from graph_build.sources import limits
from graph_build.sources.privacy import mask
from graph_build.sources.text import normalise

EXCERPT_LENGTH = 120
HEADER_SEARCH_ROWS = 30


class Reject(NamedTuple):
    place: str
    reason: str
    excerpt: str

    @classmethod
    def of(cls, place: str, reason: str, text: str) -> "Reject":
        # Masking comes before the cut, which could leave half a number that no longer looks like one.
        return cls(place, reason, mask(" ".join(normalise(text[: 20 * EXCERPT_LENGTH]).split()))[:EXCERPT_LENGTH])


@dataclass(frozen=True)
class Table:
    """Cells are as written, and "" where empty. `rows` says where each row stands, such as "line 4"."""

    place: str
    columns: Mapping[str, Sequence[str]]
    rows: Sequence[str]
    rejects: list[Reject] = field(default_factory=list)
    sheet: str = ""

    def all_columns(self) -> Iterable[tuple[str, Sequence[str]]]:
        """For whoever goes through every cell. JSON rows with keys of their own span far more than they hold."""
        limits.check_cells(len(self.columns) * len(self.rows), self.place)
        return self.columns.items()


def cell_text(value: object) -> str:
    """A typed cell as its author saw it: 7 and not 7.0."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Column names are equal whatever their case, width, spacing and punctuation."""
    return re.sub(r"[\W_]", "", normalise(name)).casefold() or name.strip()


def find_header(grid: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The header may stand below a title: it is the row with the most expected names, or else the first full one."""
    keys = set(map(name_key, expected))
    top = [{cell for cell in row if cell.strip()} for row in grid[:HEADER_SEARCH_ROWS]]
    known = [len({name_key(cell.partition("(")[0]) for cell in row if len(cell) < 100} & keys) for row in top]
    usual = median_high(map(len, top))
    width = usual - (usual > 2)  # an index column has no name
    # One expected name alone may be a title, or the label of a note.
    scores = [(count if count > 1 else 0, len(row) >= width) for count, row in zip(known, top, strict=True)]
    best = scores.index(max(scores))
    # Of a header on two rows, the lower one has the finer names.
    return best + (known[best] > 1 and known[best + 1 : best + 2] == [known[best]])


def name_columns(header: Sequence[str], body: Sequence[Sequence[str]]) -> dict[str, Sequence[str]]:
    columns: dict[str, Sequence[str]] = {}
    for number, (title, *cells) in enumerate(zip_longest(header, *body, fillvalue=""), 1):
        name = " ".join(normalise(title).split())
        if name or any(cells):
            columns[f"{name} #{number}" if name in columns else name or f"#{number}"] = cells
    return columns
