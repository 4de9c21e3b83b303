"""PDFs with a text layer: lines from the words' positions, rejoined where the page's width broke them."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import pypdfium2 as pdfium

from graph_build.errors import InputError
from graph_build.sources.blocks import Block, paragraph
from graph_build.sources.files import SourceFile

_WORD = re.compile(r"[^\s\0]+")  # some writers put NUL where a space belongs
_ITEM = re.compile(
    r"[^\w(「『“‘\"']|[①-⑳ㅇ]|\(?\d{1,2}[.)] |[가나다라마바사아자차카타파하][.)] "
    r"|제 ?\d+ ?[조장절](?:의\d+)?[ (]|[QA]\d*[.:]"
)
_PAGE_NUMBER = re.compile(r"\W*\d+(?: ?/ ?\d+)?\W*")


@dataclass
class _Line:
    words: list[str]
    baseline: float
    size: float
    right: float = 0
    ends_in_space: bool = False
    is_full: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.words)


def read_pdf(file: SourceFile) -> list[Block]:
    data = file.read()
    # PDFium would show the pages that it finds in half a file.
    if b"%%EOF" not in data[-2048:]:
        raise file.damaged("PDF")
    try:
        with pdfium.PdfDocument(data) as document:
            pages = [_lines(page.get_textpage()) for page in document]
    except pdfium.PdfiumError:
        raise file.damaged("PDF") from None
    if not any(pages):
        raise InputError(f"{file.place}: it has no text layer, as in a scan. Run OCR on it first.")
    return list(_paragraphs(_without_margins(pages)))


def _lines(page: pdfium.PdfTextPage) -> list[_Line]:
    # One character for each index, which get_text_range does not promise.
    text = "".join(chr(min(pdfium.raw.FPDFText_GetUnicode(page.raw, i), 0x10FFFF)) for i in range(page.count_chars()))
    lines: list[_Line] = []
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.raw.FS_MATRIX()
    for word in _WORD.finditer(text):
        pdfium.raw.FPDFText_GetCharOrigin(page.raw, word.start(), x, y)
        pdfium.raw.FPDFText_GetMatrix(page.raw, word.start(), matrix)
        size = round(pdfium.raw.FPDFText_GetFontSize(page.raw, word.start()) * math.hypot(matrix.c, matrix.d) * 2) / 2
        if not lines or abs(y.value - lines[-1].baseline) > max(size, lines[-1].size) / 2:
            lines.append(_Line([], y.value, size))
        line = lines[-1]
        if len(word[0]) >= max(map(len, line.words), default=0):
            line.size = size
        line.words.append(word[0])
        line.right = page.get_charbox(word.end() - 1)[2]
        after = word.end()
        line.ends_in_space = text[after : after + 1] in " \0" and not pdfium.raw.FPDFText_IsGenerated(page.raw, after)
    edge = max((line.right for line in lines), default=0)
    for line in lines:
        line.is_full = line.right > edge - 3 * line.size and len(line.text) > 20
    # A title is often drawn last.
    top = [line for line in lines if line.baseline > lines[0].baseline and line.size > lines[0].size]
    title = max(top, key=lambda line: line.size, default=None)
    return sorted(lines, key=lambda line: line is not title)


def _without_margins(pages: list[list[_Line]]) -> list[_Line]:
    """Page numbers go, and so do the repeats of a line that stands at the same height on most pages."""

    def key(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.baseline)

    counts = Counter(found for page in pages for found in set(map(key, page)))
    kept = []
    for number, page in enumerate(pages):
        heights = sorted(line.baseline for line in page)
        for line in page:
            in_margin = line.baseline in heights[:3] + heights[-2:]
            repeats = number > 0 and counts[key(line)] > max(2, len(pages) / 2) and not _ITEM.match(line.text)
            is_page_number = line.baseline in (heights[0], heights[-1]) and _PAGE_NUMBER.fullmatch(line.text)
            if not (in_margin and repeats) and not is_page_number:
                kept.append(line)
    return kept


def _paragraphs(lines: list[_Line]) -> Iterator[Block]:
    whole_words = {word for line in lines for word in line.words[1:-1]}
    text = ""
    for line, following in zip_longest(lines, lines[1:]):
        text += line.text
        ends = line.text.endswith(("다.", "요.", "?"))
        if following and line.is_full and not ends and line.size == following.size and not _ITEM.match(following.text):
            # Korean is wrapped inside words as well as between them.
            tail, head = line.words[-1], following.words[0]
            is_cut = all("가" <= letter <= "힣" for letter in (tail[-1], head[0])) and not line.ends_in_space
            are_words = tail in whole_words and head in whole_words and tail + head not in whole_words
            text += "" if is_cut and not are_words else " "
        else:
            yield from paragraph(text, size=line.size)
            text = ""
