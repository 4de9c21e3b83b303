"""Word documents: paragraphs, tables and text boxes, with tracked changes accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml.etree import XMLSyntaxError

from graph_build.sources.documents.blocks import Block, paragraph, table_row
from graph_build.sources.files import ZIP_ERRORS, SourceFile

_DEFAULT_SIZE = 11  # points, for text whose runs state none
_MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_TEXT, _PARAGRAPH, _ROW, _BOX, _MOVED = map(qn, ["w:t", "w:p", "w:tr", "w:txbxContent", "w:moveFrom"])
_VALUE, _STYLE = qn("w:val"), f"{qn('w:pPr')}/{qn('w:pStyle')}"
# A text box is stored twice, the second time for old programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
# Numbers that Word types by itself, and that decide how a document is split.
_ENTRY_NUMBER = re.compile(r"(?:제 ?%\d ?[조장절]|Q\.? ?%\d).?")

_List = tuple[str, str]  # a numbered list's id, and a depth in it


def read_docx(file: SourceFile) -> list[Block]:
    try:
        document = docx.Document(file.read_zip())
        return list(_Reader(document).blocks(document.element.body))
    except (OpcError, *ZIP_ERRORS, XMLSyntaxError, KeyError, ValueError):
        raise file.damaged("DOCX") from None


class _Reader:
    def __init__(self, document: Any) -> None:
        styles = list(document.styles)
        self.names = {style.style_id: (style.name or "").lower() for style in styles}
        self.lists = {style.style_id: _list_of(style.element) for style in styles}
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith("/numbering")]
        self.numberings = _entry_numberings(parts[0].element) if parts else {}
        self.counts: Counter[_List] = Counter()

    def blocks(self, element: Any) -> Iterator[Block]:
        if element.tag == _ROW:
            yield from table_row([list(self.blocks(cell)) for cell in element.iterchildren(qn("w:tc"), qn("w:sdt"))])
        elif element.tag == _PARAGRAPH:
            yield from self._paragraph(element)
            for box in element.iter(_BOX):
                if next(box.iterancestors(_PARAGRAPH, _FALLBACK)) is element:
                    yield from self.blocks(box)
        else:
            for child in element:
                yield from self.blocks(child)

    def _paragraph(self, element: Any) -> list[Block]:
        style = _setting(element, _STYLE)
        name = self.names.get(style, "")
        if name.startswith("toc"):
            return []
        # Text in the paragraph's text boxes is read apart, and text that was moved away is gone.
        parts = [
            part for part in element.iter(_TEXT, *_MARKS) if next(part.iterancestors(_PARAGRAPH, _MOVED)) is element
        ]
        text = "".join(_MARKS.get(part.tag) or part.text or "" for part in parts)
        heading = re.fullmatch(r"heading (\d)", name)
        level = int(heading[1]) + 1 if heading else int(name == "title")
        longest = max(parts, key=lambda part: len(part.text or ""), default=None)
        size = None if longest is None else next(longest.getparent().iter(qn("w:sz")), None)
        return paragraph(self._number(element, style) + text, level, _DEFAULT_SIZE if size is None else size.val.pt)

    def _number(self, element: Any, style: str) -> str:
        own = self.numberings and (_list_of(element) or self.lists.get(style))
        if not own or own not in self.numberings:
            return ""
        pattern, start = self.numberings[own]
        self.counts[own] += 1
        return re.sub(r"%\d", str(start + self.counts[own] - 1), pattern) + " "


def _setting(element: Any, path: str) -> str:
    """The value of the element at a path such as "{…}pPr/{…}pStyle"."""
    found = element.find(path)
    return "" if found is None else str(found.get(_VALUE, ""))


def _list_of(element: Any) -> _List | None:
    found = element.find(f"{qn('w:pPr')}/{qn('w:numPr')}")
    return None if found is None else (_setting(found, qn("w:numId")), _setting(found, qn("w:ilvl")) or "0")


def _entry_numberings(numbering: Any) -> dict[_List, tuple[str, int]]:
    """The pattern and the first number of each list that numbers entries."""
    levels = {
        abstract.get(qn("w:abstractNumId")): {
            level.get(qn("w:ilvl")): (pattern, int(_setting(level, qn("w:start")) or 1))
            for level in abstract.iterchildren(qn("w:lvl"))
            if _ENTRY_NUMBER.fullmatch(pattern := _setting(level, qn("w:lvlText")))
        }
        for abstract in numbering.iterchildren(qn("w:abstractNum"))
    }
    return {
        (number.get(qn("w:numId")), depth): found
        for number in numbering.iterchildren(qn("w:num"))
        for depth, found in levels.get(_setting(number, qn("w:abstractNumId")), {}).items()
    }
