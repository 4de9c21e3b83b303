"""An HTML page as a flat list of texts, each knowing the elements around it."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from graph_build.sources import limits
from graph_build.sources.documents.blocks import Block, paragraph, table_row

_UNSEEN = {"script", "style", "noscript", "template", "svg", "select", "textarea", "iframe", "caption", "legend", "nav"}
_INLINE = set("a abbr b code del em font i img ins label mark s small span strong sub sup time u wbr".split())  # noqa: SIM905
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_CHROME = re.compile(
    r"(?i)(?:site|page|global)?[-_]?(?:header|footer)(?:[-_]?(?:wrap|area))?|[glsf]nb.*|nav(?:bar|igation)?|menu"
    r"|sidebar|breadcrumbs?|location|skip.*|paging|pagination|sns.*|share|banner|contentinfo|copyright"
)
_POP_UP = re.compile(r"(?i)^(?:modal|dialog|pop(?:up|wrap)|layer_?pop)(?!-open)")
_FAQ_CLASS = re.compile(r"(?i)faq|qna|accord?i[ao]n")
_SPACES = re.compile(r"\s\s+|[^\S ]")
_FOR_SCREEN_READERS = {"blind", "sr-only", "sr_only", "visually-hidden", "screen_out"}
# A table that lays out the page has whole sections in a cell.
_MOST_RUNS_IN_A_CELL = 8


@dataclass(slots=True, eq=False)
class Element:
    """The fields from `level` on hold for all that is inside it, too."""

    tag: str
    names: tuple[str, ...]  # its classes, id and role
    level: int = 0  # of a heading
    linked: bool = False
    in_faq: bool = False
    in_pop_up: bool = False
    is_chrome: bool | None = None  # the outermost element that tells decides


@dataclass
class Run:
    """Text between two block boundaries, or a table row."""

    path: tuple[Element, ...]  # from <body> down to the element that holds its first text
    pieces: list[str] = field(default_factory=list)  # one for each text node
    linked: bool = True  # all of it is in links and buttons
    row: Block | None = None

    @property
    def holder(self) -> Element:
        return self.path[-1]

    @cached_property
    def boxes(self) -> list[Element]:
        return [element for element in self.path if element.tag not in _INLINE]

    @cached_property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    @cached_property
    def blocks(self) -> list[Block]:
        return [self.row] if self.row else paragraph(self.text, self.holder.level)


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
                runs[-1].linked &= path[-1].linked
                is_open = True
            if is_open:
                runs[-1].pieces.append((text if path[-1].tag == "pre" else _SPACES.sub(" ", text)) or "\n")
        elif node.is_element_node:
            element = _element(node, path[-1] if path else None)
            if element.tag in _UNSEEN or not _FOR_SCREEN_READERS.isdisjoint(element.names):
                return
            path, is_inline = (*path, element), element.tag in _INLINE
            is_open &= is_inline
            if element.tag == "tr":
                runs.extend(_row([_runs(cell, path, place) for cell in node.iter() if cell.is_element_node]))
            else:
                for child in node.iter(include_text=True):
                    visit(child, path)
            is_open &= is_inline

    visit(root, above)
    return runs


def _element(node: LexborNode, parent: Element | None) -> Element:
    tag, attributes = node.tag or "", node.attributes
    names = tuple(" ".join(filter(None, map(attributes.get, ("class", "id", "role")))).split())
    in_faq = any(map(_FAQ_CLASS.search, names))
    if not parent:  # the classes of <body> name the page's state, such as an open menu
        return Element(tag, names, in_faq=in_faq)
    is_chrome = parent.is_chrome
    if is_chrome is None and tag in ("article", "details"):
        is_chrome = False
    elif is_chrome is None and (tag == "aside" or any(map(_CHROME.fullmatch, (tag, *names)))):
        is_chrome = True
    level, linked = parent.level or _LEVELS.get(tag, 0), parent.linked or tag in ("a", "button")
    in_pop_up = parent.in_pop_up or any(map(_POP_UP.search, names))
    return Element(tag, names, level, linked, parent.in_faq or in_faq, in_pop_up, is_chrome)


def _row(cells: list[list[Run]]) -> list[Run]:
    runs = [run for cell in cells for run in cell]
    if len(cells) < 2 or any(len(cell) > _MOST_RUNS_IN_A_CELL for cell in cells):
        return runs
    blocks = table_row([[block for run in cell for block in run.blocks] for cell in cells])
    if len(blocks) != 1:
        return runs
    longest = max(runs, key=lambda run: len(run.text))
    return [Run(longest.path, longest.pieces, all(run.linked for run in runs), blocks[0])]
