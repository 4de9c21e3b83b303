"""Statutes, terms and internal rules, in which each article is one record."""

import re

from graph_build.sources.documents.blocks import ENTRY, Block, join, paragraph
from graph_build.sources.documents.outline import LONGEST_HEADING, numbering

_ARTICLE = re.compile(
    r"제 ?(?P<number>\d+) ?조(?: ?의 ?(?P<branch>\d+))? ?"
    r"(?:[(\[【] ?(?P<subject>(?:[^()\[\]【】\n]|\([^()\n]*\))+?) ?[)\]】]"
    # A particle, a conjunction or a paragraph number after it makes it a citation that happens to open a line.
    r"(?!에|의 |[을를은는과와로] |으로| ?(?:제\d+[항호]|및 |또는 |내지 |부터|중 |[,ㆍ·]))"
    r"|(?=<?삭제|①|$|\n)"
    r"|(?<= )(?!제\d)(?P<bare>[가-힣ㆍ· ]{1,20})$)"
)
# Supplementary provisions number their own articles from 1 again, so each stays whole, as does a schedule.
_APPENDIX = re.compile(r"부 ?칙(?: ?[<(\[].*)?$|[\[<]별[표지][^\]>]*[\]>]")
_DIVISION = re.compile(r"제 ?\d+ ?[편장절관](?:의 ?\d+)?(?: |$)")
_AMENDED = re.compile(r" ?<[^<>]*\d{4}[^<>]*>$")
_RULE_NAME = re.compile(
    r".{0,50}(?:법|법률|령|규칙|규정|세칙|조례|약관|정관|지침|기준|내규|학칙|회칙|규약|계약서|방침)"
)


def mark_articles(blocks: list[Block]) -> list[Block] | None:
    """The blocks with articles as entries under their chapters, or None unless the text is made of articles."""
    lines = [Block(line) for block in blocks for line in block.text.split("\n")]
    starts = [index for index, line in enumerate(lines) if _ARTICLE.match(line.text)]
    if len(starts) < 2 or len(join(lines[: starts[0]])) > max(500, len(join(lines)) / 3):
        return None
    marked: list[Block] = []
    in_appendix = False
    for index, line in enumerate(lines):
        if index > starts[0] and _APPENDIX.match(line.text) and len(line.text) <= 2 * LONGEST_HEADING:
            in_appendix = True
            marked.append(Block(line.text, 1))
        elif in_appendix:
            marked.append(Block(line.text))
        elif article := _ARTICLE.match(line.text):
            branch = f"의{article['branch']}" if article["branch"] else ""
            subject = article["subject"] or article["bare"]
            marked.append(Block(f"제{article['number']}조{branch}" + (f" ({subject})" if subject else ""), ENTRY))
            marked += paragraph(line.text[article.end() :])
        else:
            division = Block(_AMENDED.sub("", line.text))
            level = numbering(division) if _DIVISION.match(line.text) else 0
            marked.append(division._replace(level=level) if level else Block(line.text))
    return marked


def rule_name(blocks: list[Block]) -> str:
    """The line above the first article that names the rules, if there is one."""
    for block in blocks:
        if block.level == ENTRY:
            break
        if not block.level and (name := _RULE_NAME.fullmatch(re.sub(r" ?\( ?약칭.*", "", block.text))):
            return name[0]
    return ""
