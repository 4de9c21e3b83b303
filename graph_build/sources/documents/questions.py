"""Documents that are lists of questions and answers."""

import re
from itertools import pairwise

from graph_build.sources.documents.blocks import ENTRY, Block, join, paragraph
from graph_build.sources.documents.outline import numbering, set_in_large_type
from graph_build.sources.marks import ANSWER_MARK, LONGEST_QUESTION, QUESTION_MARK, bare_question, is_question, unmarked

_CATEGORY = re.compile(r"(?i)\W?(?:카테고리|분류|category) ?[:\]] ?(\S.*)")
_INLINE_ANSWER = re.compile(r"(?<=\?) (?:\| )?(?=(?:A|답변?)\d* ?[.:)])")


def mark_questions(blocks: list[Block]) -> list[Block] | None:
    """The blocks with each marked question (Q., 질문:) as an entry, or None if there are no such marks."""
    blocks = [line for block in blocks for line in _cut_at_marks(block)]
    starts = [index for index, block in enumerate(blocks) if QUESTION_MARK.match(block.text)]
    if not starts or (len(starts) == 1 and not any(ANSWER_MARK.match(block.text) for block in blocks[starts[0] :])):
        return None
    blocks = [Block(found[1], ENTRY - 1) if (found := _CATEGORY.fullmatch(b.text)) else b for b in blocks]
    # Headings that stand right above a question group the questions; lower ones are part of an answer.
    above = {start - 1 for start in starts if start} - set(starts)
    if not any(block.level for block in blocks):
        groups = _group_headings(blocks, above, starts[0])
        blocks = [block._replace(level=1) if index in groups else block for index, block in enumerate(blocks)]
    lowest = max([*(blocks[index].level for index in above), *(blocks[start].level - 1 for start in starts), 0])
    marked = blocks[: starts[0]]
    for start, end in pairwise([*starts, len(blocks)]):
        marked += _entry(blocks[start:end], lowest)
    return marked


def mark_plain_questions(blocks: list[Block]) -> list[Block] | None:
    """The same for a text without marks or headings, which opens with a question and goes on like that."""
    asked = [is_question(block.text) and "\n" not in block.text for block in blocks]
    starts = {index for index, (this, following) in enumerate(pairwise(asked)) if this and not following}
    if len(starts) < 2 or min(starts) > 3 or any(block.level for block in blocks):
        return None
    return [Block(bare_question(b.text), ENTRY) if index in starts else b for index, b in enumerate(blocks)]


def _group_headings(blocks: list[Block], above: set[int], first: int) -> set[int]:
    """Among the lines `above` questions, those in large type or numbered like the one above the first question."""
    large = set(set_in_large_type(blocks))
    if largest := max((blocks[index].size for index in large & above), default=0):
        return {index for index in large if index in above or blocks[index].size >= largest}
    rank = numbering(blocks[first - 1]) if first else 0
    if not rank:
        return set()
    return {first - 1} | {index for index in above if numbering(blocks[index]) == rank != numbering(blocks[index - 1])}


def _cut_at_marks(block: Block) -> list[Block]:
    """One paragraph may hold a question and its answer."""
    text = _INLINE_ANSWER.sub("\n", block.text) if QUESTION_MARK.match(block.text) else block.text
    if "\n" not in text:
        return [block]
    first, *lines = text.split("\n")
    pieces = [[first]]
    for line in lines:
        if QUESTION_MARK.match(line) or ANSWER_MARK.match(line):
            pieces.append([])
        pieces[-1].append(line)
    return [block._replace(text="\n".join(piece)) for piece in pieces]


def _entry(blocks: list[Block], lowest: int) -> list[Block]:
    first, *rest = blocks
    blocks = [*paragraph(unmarked(QUESTION_MARK, first.text)), *rest]
    answer = next((index for index, block in enumerate(blocks) if ANSWER_MARK.match(block.text)), 0)
    # "A." followed by "B." is a list inside the answer.
    if answer and not (blocks[answer].text[0] == "A" and any(b.text.startswith(("B.", "B)")) for b in blocks[answer:])):
        blocks[answer : answer + 1] = paragraph(unmarked(ANSWER_MARK, blocks[answer].text))
        question = join(blocks[:answer]).replace("\n", " ")
        if len(question) <= LONGEST_QUESTION:
            blocks[:answer] = [Block(question)]
    title, _, more = blocks[0].text.partition("\n") if blocks else ("", "", "")
    body = [block._replace(level=0) if block.level > lowest else block for block in blocks[1:]]
    return [Block(bare_question(title), ENTRY), *paragraph(more), *body]
