"""Plain text and Markdown, read line by line: Markdown is rarely strict, and list numbers must stay as typed."""

import re

from graph_build.sources.documents.blocks import Block, paragraph, table_row
from graph_build.sources.files import SourceFile
from graph_build.sources.markup import strip_markup

_RULE = re.compile(r"\s*([-=_*─━~#])(?: ?\1){2,}\s*")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_FRONT_MATTER = re.compile(r"(?s)---\n(?![QA]\d*:|질문:)(\w[^\n:]*:.*?)\n---\n")
_TITLE = re.compile(r"""(?m)^(?:title|제목|question): *["']?(.+?)["']?$""")
_TABLE_RULE = re.compile(r"[ :-]*\|[ |:-]*")
_INLINE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^\s*(?:> ?)+", ""),
        (r"!\[[^\[\]]*\]\([^()]*\)", ""),
        (r"\[([^\[\]]+)\]\((https?://[^()\s]+)[^()]*\)", r"\1 (\2)"),
        (r"\[([^\[\]]+)\]\([#./][^()]*\)", r"\1"),
        (r"(?<![*\\])\*\*([^*\s](?:[^*]*[^*\s])?)\*\*(?!\*)", r"\1"),
        (r"`([^`]+)`", r"\1"),
        (r"\\([!-/:-@\[-`{-~])", r"\1"),
    )
]


def read_plain_text(file: SourceFile) -> list[Block]:
    return [block for line in file.text().split("\n") if not _RULE.fullmatch(line) for block in _line(line)]


def read_markdown(file: SourceFile) -> list[Block]:
    text, title = file.text(), None
    if front := _FRONT_MATTER.match(text):
        text, title = text[front.end() :], _TITLE.search(front[1])
    lines = re.sub(r"(?s)<!--.{0,5000}?-->", "", text).split("\n")
    blocks: list[Block] = []
    in_code = in_table = False
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        in_table = "|" in line and (in_table or bool(_TABLE_RULE.fullmatch(after)))
        if line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2:
            in_code = not in_code
        elif in_code:
            blocks += paragraph(line)
        elif not line or _RULE.fullmatch(line) or _TABLE_RULE.fullmatch(line):
            continue
        elif in_table:
            cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
            blocks += table_row([paragraph(_inline(cell)) for cell in cells])
        elif not before.strip() and re.fullmatch(r"={3,}\s*", after):
            blocks += paragraph(_inline(line), 1)
        else:
            blocks += _line(_inline(line))
    if title and not any(block.level == 1 for block in blocks):
        return paragraph(title[1], 1) + blocks
    return blocks


def _line(line: str) -> list[Block]:
    heading = _HEADING.match(line)
    return (
        paragraph(heading[2].rstrip().removesuffix(f" {heading[1]}"), len(heading[1])) if heading else paragraph(line)
    )


def _inline(text: str) -> str:
    text = strip_markup(text)
    for pattern, replacement in _INLINE:
        text = pattern.sub(replacement, text)
    return text
