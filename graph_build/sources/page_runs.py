"""An HTML page as a flat list of texts, each knowing the elements around it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from graph_build.sources import limits
from graph_build.sources.blocks import Block, paragraph, table_row

_UNSEEN = re.compile("script|style|noscript|template|svg|select|textarea|iframe|caption|legend|nav")
_INLINE = re.compile("a|abbr|b|code|del|em|font|i|img|ins|label|mark|s|small|span|strong|sub|sup|time|u|wbr")
_FOR_SCREEN_READERS = {"blind", "sr-only", "sr_only", "visually-hidden", "screen_out"}
# A table that lays out the page has whole sections in a cell.
_MOST_RUNS_IN_A_CELL = 8


class Element(NamedTuple):
    tag: str
    names: tuple[str, ...]  # its classes, id and role
    identity: int


@dataclass
class Run:
    """Text between two block boundaries, or a table row."""

    path: tuple[Element, ...]  # from <body> down to the element that holds its first text
    pieces: list[str] = field(default_factory=list)  # one for each text node
    linked: bool = True  # all of it is in links and buttons
    row: Block | None = None

    @property
    def boxes(self) -> list[Element]:
        return [element for element in self.path if not _INLINE.fullmatch(element.tag)]

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    @property
    def level(self) -> int:
        return next((int(element.tag[1]) for element in self.path if re.fullmatch("h[1-6]", element.tag)), 0)

    def blocks(self) -> list[Block]:
        return [self.row] if self.row else paragraph(self.text, self.level)


def read_runs(html: str, place: str) -> list[Run]:
    body = LexborHTMLParser(html).body
    return _runs(body, (), place) if body else []


def _runs(root: LexborNode, above: tuple[Element, ...], place: str) -> list[Run]:
    runs: list[Run] = []
    is_open = False

    def visit(node: LexborNode, path: tuple[Element, ...]) -> None:
        nonlocal is_open
        limits.check_nesting(len(path), place)
        if node.is_text_node or node.tag == "br":
            text = node.text_content or ""
            if text.strip():
                if not is_open:
                    runs.append(Run(path))
                runs[-1].linked &= any(element.tag in ("a", "button") for element in path)
                is_open = True
            if is_open:
                runs[-1].pieces.append((text if path[-1].tag == "pre" else re.sub(r"\s+", " ", text)) or "\n")
        elif node.is_element_node:
            names = " ".join(node.attributes.get(name) or "" for name in ("class", "id", "role")).split()
            element = Element(node.tag or "", tuple(names), node.mem_id)
            if _UNSEEN.fullmatch(element.tag) or _FOR_SCREEN_READERS.intersection(names):
                return
            is_inline = bool(_INLINE.fullmatch(element.tag))
            is_open &= is_inline
            if element.tag == "tr":
                runs.extend(
                    _row([_runs(cell, (*path, element), place) for cell in node.iter() if cell.is_element_node])
                )
            else:
                for child in node.iter(include_text=True):
                    visit(child, (*path, element))
            is_open &= is_inline

    visit(root, above)
    return runs


def _row(cells: list[list[Run]]) -> list[Run]:
    runs = [run for cell in cells for run in cell]
    if len(cells) < 2 or any(len(cell) > _MOST_RUNS_IN_A_CELL for cell in cells):
        return runs
    blocks = table_row([[block for run in cell for block in run.blocks()] for cell in cells])
    if len(blocks) != 1:
        return runs
    longest = max(runs, key=lambda run: len(run.text))
    return [Run(longest.path, longest.pieces, all(run.linked for run in runs), blocks[0])]
