"""Word documents: paragraphs, tables and text boxes, with tracked changes accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml.etree import XMLSyntaxError

from graph_build.sources.blocks import Block, paragraph, table_row
from graph_build.sources.files import ZIP_ERRORS, SourceFile

_DEFAULT_SIZE = 11  # points, for text whose runs state none
_MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_TEXT, _PARAGRAPH, _ROW, _BOX, _MOVED = map(qn, ["w:t", "w:p", "w:tr", "w:txbxContent", "w:moveFrom"])
# A text box is stored twice, the second time for old programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
# Numbers that Word types by itself, and that decide how a document is split.
_ENTRY_NUMBER = re.compile(r"(?:제 ?%\d ?[조장절]|Q\.? ?%\d).?")


def read_docx(file: SourceFile) -> list[Block]:
    try:
        document = docx.Document(file.read_zip())
        return list(_Reader(document).blocks(document.element.body))
    except (OpcError, *ZIP_ERRORS, XMLSyntaxError, KeyError, ValueError):
        raise file.damaged("DOCX") from None


class _Reader:
    def __init__(self, document: Any) -> None:
        self.styles = {style.style_id: style for style in document.styles}
        self.counts: Counter[tuple[str, str]] = Counter()
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith("/numbering")]
        self.numbering = parts[0].element if parts else None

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
        style = self.styles.get(element.style)
        name = (style.name or "").lower() if style else ""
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

    def _number(self, element: Any, style: Any) -> str:
        owners = [element, style.element] if style else [element]
        owner = next((owner for owner in owners if next(owner.iter(qn("w:numPr")), None) is not None), None)
        if owner is None or self.numbering is None:
            return ""
        number = "".join(owner.xpath("w:pPr/w:numPr/w:numId/@w:val"))
        depth = "".join(owner.xpath("w:pPr/w:numPr/w:ilvl/@w:val")) or "0"
        if not (number.isdecimal() and depth.isdecimal()):
            return ""
        level = (
            f"w:abstractNum[@w:abstractNumId=../w:num[@w:numId={number}]/w:abstractNumId/@w:val]/w:lvl[@w:ilvl={depth}]"
        )
        pattern = "".join(self.numbering.xpath(f"{level}/w:lvlText/@w:val"))
        if not _ENTRY_NUMBER.fullmatch(pattern):
            return ""
        start = "".join(self.numbering.xpath(f"{level}/w:start/@w:val"))
        self.counts[number, depth] += 1
        return re.sub(r"%\d", str(int(start or 1) + self.counts[number, depth] - 1), pattern) + " "
