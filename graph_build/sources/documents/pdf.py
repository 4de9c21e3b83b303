"""PDFs with a text layer: lines from the words' positions, rejoined where the page's width broke them."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import zip_longest

import pypdfium2 as pdfium

from graph_build.errors import InputError
from graph_build.sources.documents.blocks import Block, paragraph
from graph_build.sources.files import SourceFile

_WORD = re.compile(r"[^\s\0]+")  # some writers put NUL where a space belongs
_ITEM = re.compile(
    r"[^\w(「『“‘\"']|[①-⑳ㅇ]|\(?\d{1,2}[.)] |[가나다라마바사아자차카타파하][.)] "
    r"|제 ?\d+ ?[조장절](?:의\d+)?[ (]|[QA]\d*[.:]"
)
_PAGE_NUMBER = re.compile(r"\W*\d+(?: ?/ ?\d+)?\W*")


@dataclass(slots=True)
class _Line:
    text: str
    baseline: float
    size: float
    right: float
    ends_in_space: bool
    is_full: bool = False


def read_pdf(file: SourceFile) -> list[Block]:
    data = file.read()
    # PDFium would show the pages that it finds in half a file.
    if b"%%EOF" not in data[-2048:]:
        raise file.damaged("PDF")
    try:
        with pdfium.PdfDocument(data) as document:
            pages = list(map(_read_page, document))
    except pdfium.PdfiumError:
        raise file.damaged("PDF") from None
    if not any(pages):
        raise InputError(f"{file.place}: it has no text layer, as in a scan. Run OCR on it first.")
    return list(_paragraphs(_without_margins(pages)))


def _read_page(page: pdfium.PdfPage) -> list[_Line]:
    with closing(page):  # or PDFium holds every page until a collection of garbage
        lines = list(_lines(page.get_textpage()))
    edge = max((line.right for line in lines), default=0)
    for line in lines:
        line.is_full = line.right > edge - 3 * line.size and len(line.text) > 20
    # A title is often drawn last.
    top = [line for line in lines if line.baseline > lines[0].baseline and line.size > lines[0].size]
    title = max(top, key=lambda line: line.size, default=None)
    return sorted(lines, key=lambda line: line is not title)


def _lines(page: pdfium.PdfTextPage) -> Iterator[_Line]:
    """Each call into PDFium is costly, so a word on its line's very baseline is asked for nothing else."""
    raw, text = page.raw, _text(page)
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.raw.FS_MATRIX()

    def size(words: list[re.Match[str]]) -> float:
        longest = max(reversed(words), key=lambda word: len(word[0])).start()
        pdfium.raw.FPDFText_GetMatrix(raw, longest, matrix)
        return round(float(pdfium.raw.FPDFText_GetFontSize(raw, longest)) * math.hypot(matrix.c, matrix.d) * 2) / 2

    rows: list[tuple[float, list[re.Match[str]]]] = []
    for word in _WORD.finditer(text):
        pdfium.raw.FPDFText_GetCharOrigin(raw, word.start(), x, y)
        if not rows or ((gap := abs(y.value - rows[-1][0])) and gap > max(size([word]), size(rows[-1][1])) / 2):
            rows.append((y.value, []))
        rows[-1][1].append(word)
    for baseline, words in rows:
        end = words[-1].end()
        spaced = text[end : end + 1] in " \0" and not pdfium.raw.FPDFText_IsGenerated(raw, end)
        yield _Line(" ".join([word[0] for word in words]), baseline, size(words), page.get_charbox(end - 1)[2], spaced)


def _text(page: pdfium.PdfTextPage) -> str:
    """One character for each index. PDFium's own text leaves out controls, and has U+FFFE for NUL and some hyphens."""

    def character(index: int) -> str:
        return chr(min(pdfium.raw.FPDFText_GetUnicode(page.raw, index), 0x10FFFF))

    text, count = page.get_text_range(), page.count_chars()
    if len(text) != count:
        return "".join(map(character, range(count)))
    return re.sub("\ufffe", lambda mark: character(mark.start()), text)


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
            repeats = (
                in_margin and number > 0 and counts[key(line)] > max(2, len(pages) / 2) and not _ITEM.match(line.text)
            )
            is_page_number = line.baseline in (heights[0], heights[-1]) and _PAGE_NUMBER.fullmatch(line.text)
            if not repeats and not is_page_number:
                kept.append(line)
    return kept


def _paragraphs(lines: list[_Line]) -> Iterator[Block]:
    whole_words = {word for line in lines for word in line.text.split(" ")[1:-1]}
    text = ""
    for line, following in zip_longest(lines, lines[1:]):
        text += line.text
        ends = line.text.endswith(("다.", "요.", "?"))
        if following and line.is_full and not ends and line.size == following.size and not _ITEM.match(following.text):
            # Korean is wrapped inside words as well as between them.
            tail, head = line.text.rpartition(" ")[2], following.text.partition(" ")[0]
            is_cut = all("가" <= letter <= "힣" for letter in (tail[-1], head[0])) and not line.ends_in_space
            are_words = tail in whole_words and head in whole_words and tail + head not in whole_words
            text += "" if is_cut and not are_words else " "
        else:
            yield from paragraph(text, size=line.size)
            text = ""
