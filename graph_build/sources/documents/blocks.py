"""What every document format is read into, before it is split into records."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from graph_build.sources.text import normalise

# The rank of a heading that opens one record, below any that only groups records: a question, or an article.
ENTRY = 99

# Symbol fonts put their bullets and arrows in the private use areas, where they mean nothing without the font.
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")


class Block(NamedTuple):
    """A paragraph, a heading or a table row."""

    text: str
    level: int = 0  # a heading's rank, 1 for the highest
    size: float = 0  # of the type, where the format tells
    cells: tuple[str, ...] = ()


def paragraph(text: str, level: int = 0, size: float = 0) -> list[Block]:
    """The text as a block with tidy spaces, or no block if it is blank."""
    lines = [" ".join(line.split()) for line in _PRIVATE_USE.sub(" ", normalise(text)).split("\n")]
    text = (" " if level else "\n").join(filter(None, lines))
    return [Block(text, level, size)] if text else []


def table_row(cells: list[list[Block]]) -> list[Block]:
    filled = [cell for cell in cells if cell]
    if len(cells) < 2 or not filled or (len(filled) == 1 and len(filled[0]) > 1):  # a box that frames its content
        return filled[0] if filled else []
    *labels, last = map(join, filled)
    text = " | ".join([*(label.replace("\n", " ") for label in labels), last])
    return [Block(text, size=filled[-1][0].size, cells=tuple(map(join, cells)))]


def join(blocks: Iterable[Block]) -> str:
    return "\n".join(block.text for block in blocks)
