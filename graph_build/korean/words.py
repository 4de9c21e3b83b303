"""Split text into words, at array speed. A word is an eojeol without its punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

# What lies between a word and the one before it, as bits.
SPACE, MARK, OPEN, CLOSE, ARROW, SENTENCE = 1, 2, 4, 8, 16, 32
_ASCII, _DIGIT = 64, 128
_GAP = _ASCII - 1

# Kiwi's time grows faster than a word's length, and no real word comes near this.
MAX_WORD_LENGTH = 100

_PIECE = re.compile(f"[^ ]{{1,{MAX_WORD_LENGTH}}}")
_URL = re.compile(r"(https?://)[A-Za-z0-9.@:-]*([/?#][!#-&*-;=?-Z_a-z~]*)?")
_MARKS = {
    SPACE: " \xa0\u3000",
    OPEN: "([{<〈《「『【〔‘“",
    CLOSE: ")]}〉》」』】〕’”",
    OPEN | CLOSE: "'\"",
    ARROW: ">→⇒➔➡▶▷►",
    MARK: "\tㆍㅣ",
    SENTENCE | MARK: "\n\r\u2028\u2029?!。※■□●○◆◇•☞ㅇ①②③④⑤⑥⑦⑧⑨⑩",
}


@dataclass(frozen=True)
class Words:
    """One entry per word. `start` counts characters from the beginning of the word's own `text`."""

    spelling: str  # all the words, joined by single spaces
    text: NDArray[np.intp]
    start: NDArray[np.intp]
    end: NDArray[np.intp]
    gap: NDArray[np.uint8]


@cache
def _classes() -> NDArray[np.uint8]:
    """The gap bits of each character; letters have none. The last entry stands for all rarer characters."""
    table = np.full(0x10000, MARK, np.uint8)
    table[[point for point in range(0x3100) if unicodedata.category(chr(point))[0] == "L"]] = 0
    for first, last in ("가힣", "\u3400\u4dbf", "\u4e00\u9fff", "\uf900\ufaff"):
        table[ord(first) : ord(last) + 1] = 0
    for first, last, bits in (("a", "z", _ASCII), ("A", "Z", _ASCII), ("0", "9", _ASCII | _DIGIT)):
        table[ord(first) : ord(last) + 1] = bits
    for bits, characters in _MARKS.items():
        table[[ord(character) for character in characters]] = bits
    return table


@cache
def _joiners() -> NDArray[np.bool_]:
    table = np.zeros(0x10000, np.bool_)
    table[[ord(character) for character in ".,:-_@&/%"]] = True
    return table


def _join_marks(points: NDArray[np.uint16], classes: NDArray[np.uint8]) -> None:
    """Keep the marks inside 1,000원, 2.5%, A/S and naver.com, and find the full stops that end a sentence."""
    at = np.flatnonzero(_joiners()[points])
    if not at.size:
        return
    mark, left, right = points[at], classes[at - 1], classes[at + 1]
    both = left & right
    is_stop = mark == ord(".")
    initials = (classes[at - 2] | classes[at + 2]) & _ASCII == 0
    inside = np.where((mark == ord(",")) | (mark == ord(":")), both & _DIGIT, both & _ASCII) > 0
    inside &= (mark != ord("/")) | initials
    # 1.PC is an item of a list.
    inside &= ~(is_stop & (left & _DIGIT > 0) & (right & _DIGIT == 0) & (classes[at - 2] & _ASCII == 0))
    inside |= (mark == ord("%")) & (left & _DIGIT > 0)
    classes[at[is_stop & (left & _DIGIT == 0)]] |= SENTENCE
    classes[at[inside]] = 0


def _cut_list_numbers(points: NDArray[np.uint16], classes: NDArray[np.uint8]) -> None:
    """Where line breaks were lost, an item's number sticks to the line before it: 조회 방법1. 로그인."""
    at = np.flatnonzero(classes == _ASCII | _DIGIT)
    if not at.size:
        return
    at = at[(points[at - 1] >= ord("가")) & (classes[at - 1] == 0)]
    at = at[((points[at + 1] == ord(".")) | (points[at + 1] == ord(")"))) & (classes[at + 2] & _DIGIT == 0)]
    classes[at] = np.where(points[at + 1] == ord("."), SENTENCE | MARK, MARK)


def split_words(texts: Sequence[str]) -> Words:
    """Split normalised texts. The words of each text do not depend on the other texts."""
    whole = "\n\n" + "\n\n".join(texts) + "\n\n"
    points = np.minimum(np.frombuffer(whole.encode("utf-32-le", "replace"), np.uint32), 0xFFFF).astype(np.uint16)
    classes = _classes()[points]
    _cut_list_numbers(points, classes)
    _join_marks(points, classes)
    for url in _URL.finditer(whole):
        for part in (1, 2):  # only the host of an address names anything
            classes[slice(*url.span(part))] = MARK
    classes &= _GAP
    letter = classes == 0
    edges = np.flatnonzero(letter[1:] != letter[:-1]) + 1
    start, end = edges[::2], edges[1::2]
    gap = np.bitwise_or.reduceat(classes, np.concatenate([[0], end]))[:-1]
    points[end], letter[end[:-1]] = ord(" "), True
    spelling = points.compress(letter).tobytes().decode("utf-16-le")

    if (end - start > MAX_WORD_LENGTH).any():
        pieces = -((start - end) // MAX_WORD_LENGTH)
        number = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
        start = np.repeat(start, pieces) + number * MAX_WORD_LENGTH
        end = np.minimum(np.repeat(end, pieces), start + MAX_WORD_LENGTH)
        gap = np.where(number == 0, np.repeat(gap, pieces), MARK).astype(np.uint8)
        spelling = " ".join(_PIECE.findall(spelling))

    origins = np.cumsum([2, *(len(text) + 2 for text in texts)])
    text = np.searchsorted(origins, start, side="right") - 1
    return Words(spelling, text, start - origins[text], end - origins[text], gap)
