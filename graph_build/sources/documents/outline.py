"""Finding a document's name and headings, where its format does not state them."""

import re
from collections import Counter
from itertools import pairwise

from graph_build.sources.documents.blocks import ENTRY, Block, join
from graph_build.sources.marks import is_question

LONGEST_HEADING = 60
_COVER = 12  # blocks in which the name is looked for
_LARGER = 1.08  # than the body's type, for a heading
_CONTENTS = re.compile(r"(?i)\W*(?:목 ?차|차 ?례|(?:table of )?contents)\W*")
_SHORTEST_SECTION = 60
_PROSE = re.compile(r"[다요음함임됨]\.|니다$|[,:]$|^[-*•·∙･‧∘◦○▸※☞]")
_PAGE_NUMBER = re.compile(r"[ .·…]\d{1,4}$")
# In the order in which Korean documents rank them.
_NUMBERINGS = [
    re.compile(pattern)
    for pattern in (
        r"제 ?\d+ ?[편부](?: |$)",
        r"제 ?\d+ ?장(?:의 ?\d+)?(?: |$)|[Ⅰ-Ⅻ]\.? |[IVX]{1,4}\. "
        r"|[\[<](?:별표|별지|서식|붙임|예시|참고) ?제?\d[^\]>]*[\]>]",
        r"제 ?\d+ ?절(?:의 ?\d+)?(?: |$)",
        r"제 ?\d+ ?관(?:의 ?\d+)?(?: |$)|[■▣◆] ?\w",
        r"\d{1,2}\.? [^\W\d]",
        r"[\[【][^\]】]+[\]】]$",
        r"\d{1,2}[.-]\d{1,2}\.? [^\W\d]",
    )
]


def without_contents(blocks: list[Block]) -> list[Block]:
    """A table of contents runs from its heading for as long as lines, or all but a few, end in page numbers."""
    start = next((index for index, block in enumerate(blocks) if _CONTENTS.fullmatch(block.text)), len(blocks))
    end = start
    for index in range(start + 1, len(blocks)):
        if index - end > 3:
            break
        if _PAGE_NUMBER.search(blocks[index].text):
            end = index
    return blocks[:start] + blocks[end + 1 :] if end > start + 1 else blocks


def take_name(blocks: list[Block]) -> tuple[str, list[Block]]:
    """The name, which is the only top heading or the cover's largest type, and the other blocks."""
    levels = [block.level for block in blocks if block.level]
    cover = blocks[:_COVER]
    if levels and min(levels) < ENTRY:
        named = [i for i, block in enumerate(cover) if block.level == min(levels) and levels.count(block.level) == 1]
        if named and any(block.level for block in cover[: named[0]]):
            named = []
    else:
        sizes = {i: blocks[i].size for i in set_in_large_type(blocks) if i < _COVER}
        named = [i for i, size in sizes.items() if size == max(sizes.values())]
        named = [i for count, i in enumerate(named) if i == named[0] + count]
    if not named or any(is_question(blocks[i].text) and len(levels) > 1 for i in named):
        return "", blocks
    return " ".join(blocks[i].text for i in named), [block for i, block in enumerate(blocks) if i not in named]


def find_headings(blocks: list[Block]) -> list[Block]:
    """Stated headings are trusted. Failing those, larger type makes one, and failing that, numbering does.

    Neither tells reliably which heading holds which, so all get one rank.
    """
    if any(block.level for block in blocks):
        return blocks
    found = set_in_large_type(blocks)
    if len(found) < 2:
        ranks = [0, *map(numbering, blocks), 0]
        # Numbered lines in a row are a list.
        found = [i for i in range(len(blocks)) if ranks[i + 1] not in (0, ranks[i], ranks[i + 2])]
    marked = list(blocks)
    end = len(blocks)
    for start in reversed(found):
        if start + 1 == end < len(blocks):  # right above another heading, whose text it now opens
            marked[start : end + 1] = marked[end], blocks[start]
        elif len(join(blocks[start + 1 : end])) >= _SHORTEST_SECTION:
            marked[start] = blocks[start]._replace(level=1)
        else:
            continue
        end = start
    return marked


def set_in_large_type(blocks: list[Block]) -> list[int]:
    """The short lines that stand out from the body, and from the text that follows them."""
    body = _body_size(blocks)
    return [
        index
        for index, (block, following) in enumerate(pairwise(blocks))
        if block.size > body * _LARGER
        and _could_head(block)
        and (block.size != following.size or not _is_running_text(following))
    ]


def numbering(block: Block) -> int:
    """The rank that a short line's numbering gives it: 1 to 4 for 편, 장, 절 and 관, more for others, or 0."""
    if not _could_head(block):
        return 0
    return next((rank for rank, pattern in enumerate(_NUMBERINGS, 1) if pattern.match(block.text)), 0)


def _could_head(block: Block) -> bool:
    return not _is_running_text(block) and block.text.count(" | ") < 2 and sum(map(str.isalpha, block.text)) > 1


def _is_running_text(block: Block) -> bool:
    return len(block.text) > LONGEST_HEADING or "\n" in block.text or bool(_PROSE.search(block.text))


def _body_size(blocks: list[Block]) -> float:
    """The largest type that a good part of the text is set in; tables and notes are often smaller."""
    characters: Counter[float] = Counter()
    for block in blocks:
        characters[block.size] += len(block.text)
    most = max(characters.values(), default=0)
    return max((size for size, count in characters.items() if count >= most / 2), default=0)
