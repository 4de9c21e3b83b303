"""What every format is read into: rows of text under column names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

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
    columns: dict[str, Sequence[str]]
    rows: Sequence[str]
    rejects: list[Reject] = field(default_factory=list)


def name_key(name: str) -> str:
    """Column names are equal whatever their case, width, spacing and punctuation."""
    return re.sub(r"[\W_]", "", normalise(name)).casefold()


def find_header(grid: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The header may stand below a title: it is the row with the most expected names, or else the first full one."""
    keys = set(map(name_key, expected))
    top = [{cell for cell in row if cell.strip()} for row in grid[:HEADER_SEARCH_ROWS]]
    known = [len({name_key(cell) for cell in row if len(cell) < 100} & keys) for row in top]
    usual_width = Counter(map(len, top)).most_common(1)[0][0]
    # Beside one expected name there must be a row's worth of others, or it is a title such as "FAQ".
    scores = [
        (count if count > 1 or len(row) >= usual_width else 0, len(row) >= usual_width)
        for count, row in zip(known, top, strict=True)
    ]
    return scores.index(max(scores))


def name_columns(header: Sequence[str], body: Sequence[Sequence[str]]) -> dict[str, Sequence[str]]:
    columns: dict[str, Sequence[str]] = {}
    for number, (title, *cells) in enumerate(zip_longest(header, *body, fillvalue=""), 1):
        name = " ".join(normalise(title).split())
        if name or any(cells):
            columns[f"{name} #{number}" if name in columns else name or f"#{number}"] = cells
    return columns
