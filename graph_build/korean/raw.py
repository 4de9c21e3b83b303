"""Normalise a text without losing the way back to its own offsets."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from graph_build.sources.text import normalise


class Aligned(NamedTuple):
    """A normalised text, and where each of its characters starts and ends in the raw one."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def raw_span(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]


def align(raw: str) -> Aligned:
    if normalise(raw) == raw:
        return Aligned(raw, range(len(raw)), range(1, len(raw) + 1))
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for at, original in enumerate(raw):
        for character in normalise(original):
            if characters and len(composed := unicodedata.normalize("NFC", characters[-1] + character)) == 1:
                characters[-1], ends[-1] = composed, at + 1
            else:
                characters.append(character)
                starts.append(at)
                ends.append(at + 1)
    return Aligned("".join(characters), starts, ends)
