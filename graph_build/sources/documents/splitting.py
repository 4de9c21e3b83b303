"""Splitting a document into rows: by question, by article or by heading."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from graph_build.sources.documents.articles import mark_articles, rule_name
from graph_build.sources.documents.blocks import ENTRY, Block, join
from graph_build.sources.documents.outline import find_headings, take_name, without_contents
from graph_build.sources.documents.questions import mark_plain_questions, mark_questions
from graph_build.sources.files import SourceFile
from graph_build.sources.marks import bare_question, is_question
from graph_build.sources.table import Table, name_columns, name_key
from graph_build.sources.tables.columns import names_question_and_answer

# A shorter document is about one thing, whatever its headings.
LONG_DOCUMENT = 2000
_LONGEST_COVER = 300
_FAQ_NAME = re.compile(r"(?i)FAQ|Q ?[&n] ?A|자주 ?[묻하찾]는|질의 ?응답|문답")
_SENTENCE = re.compile(r"(?m)[^\d\s][.!?]$|[다요]$")


@dataclass
class _Section:
    heading: Block
    parents: list[str]
    body: list[Block] = field(default_factory=list)


def split_document(file: SourceFile, blocks: list[Block], expected: Collection[str]) -> list[Table]:
    name, blocks = take_name(without_contents(blocks))
    tables, blocks = _take_tables(file, blocks, expected)
    rows = list(_rows(name, file.stem, blocks, beside_tables=bool(tables)))
    columns = name_columns(["title", "text", "category"], rows)
    return [*tables, Table(file.place, columns, [f"part {number}" for number in range(1, len(rows) + 1)])]


def _take_tables(file: SourceFile, blocks: list[Block], expected: Collection[str]) -> tuple[list[Table], list[Block]]:
    """A table with a question and an answer column is read as a spreadsheet is."""
    tables: list[Table] = []
    others: list[Block] = []
    for _, group in groupby(blocks, key=lambda block: bool(block.cells)):
        header, *body = run = list(group)
        if body and names_question_and_answer(header.cells, expected):
            # Cells merged with those above are missing from a row, and they are the ones on the left.
            rows = [("",) * (len(header.cells) - len(row.cells)) + row.cells for row in body if row != header]
            places = [f"row {number}" for number in range(2, len(rows) + 2)]
            tables.append(Table(f"{file.place}, table {len(tables) + 1}", name_columns(header.cells, rows), places))
        else:
            others += run
    return tables, others


def _rows(name: str, stem: str, blocks: list[Block], beside_tables: bool) -> Iterator[tuple[str, str, str]]:
    if any(block.level == ENTRY for block in blocks):
        return _titled(name or stem, blocks, bare_entries=True)
    questions, articles = mark_questions(blocks), mark_articles(blocks)
    # An FAQ may quote a few articles in each answer, and rules may end with a few questions.
    if articles and _entries(articles) > 5 * _entries(questions):
        return _titled(name or rule_name(articles) or stem, articles)
    name = name or stem
    if questions := questions or _heading_questions(name, blocks) or mark_plain_questions(blocks):
        return _titled(name, questions, bare_entries=True)
    headed = find_headings(blocks)
    text = join(blocks)
    if len(text) > LONG_DOCUMENT and any(block.level for block in headed):
        return _titled(name, headed)
    return iter([(name, text, "")] if len(text) > (_LONGEST_COVER if beside_tables else 0) else [])


def _heading_questions(name: str, blocks: list[Block]) -> list[Block] | None:
    """The blocks with entries for headings, if the headings of some rank are mostly questions."""
    levels = sorted({block.level for block in blocks if block.level})
    shares = {}
    for level in levels:
        asked = [is_question(block.text) for block in blocks if block.level == level]
        shares[level] = (sum(asked) >= len(asked) / 3) * sum(asked)
    if not levels or not (max(shares.values()) > (len(blocks) > 10) or _FAQ_NAME.search(name)):
        return None
    rank = max(levels, key=lambda level: (shares[level], level))

    def mark(block: Block) -> Block:
        if block.level == rank or (0 < block.level < rank and is_question(block.text)):
            return Block(bare_question(block.text), ENTRY)
        return block._replace(level=0) if block.level > rank else block

    return list(map(mark, blocks))


def _titled(name: str, blocks: list[Block], bare_entries: bool = False) -> Iterator[tuple[str, str, str]]:
    """Each section's title, text and category. Only a question makes sense without the document's name."""
    sections = _sections(blocks)
    has_entries = _entries(blocks) > 0
    answered = {name_key(section.heading.text) for section in sections if section.body}
    for section in sections:
        heading, text = section.heading, join(section.body)
        title = heading.text if bare_entries and heading.level == ENTRY else f"{name} {heading.text}".strip()
        if heading.level == ENTRY:
            # A list of the questions at the top is no set of unanswered questions.
            keep = bool(text) or name_key(heading.text) not in answered
        else:
            # Above the first question or article stand a cover's dates and names, and sometimes an introduction.
            keep = _is_prose(text) if has_entries and not heading.level else bool(text)
        if keep:
            yield title, text, " > ".join(section.parents if bare_entries else [name, *section.parents])


def _sections(blocks: list[Block]) -> list[_Section]:
    sections = [_Section(Block(""), [])]
    above: list[Block] = []
    for block in blocks:
        if block.level:
            above = [heading for heading in above if heading.level < block.level]
            sections.append(_Section(block, [bare_question(heading.text) for heading in above]))
            above.append(block)
        else:
            sections[-1].body.append(block)
    return sections


def _entries(blocks: list[Block] | None) -> int:
    return sum(block.level == ENTRY for block in blocks or [])


def _is_prose(text: str) -> bool:
    return len(text) > _LONGEST_COVER or bool(_SENTENCE.search(text))
