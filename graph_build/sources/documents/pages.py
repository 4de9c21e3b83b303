"""HTML pages: their questions and answers, or else their content without the menus around it."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, pairwise
from operator import is_
from statistics import median_low

from graph_build.sources.documents.blocks import ENTRY, Block, join, paragraph
from graph_build.sources.documents.page_runs import Run, read_runs
from graph_build.sources.files import SourceFile
from graph_build.sources.marks import ANSWER_MARK, LONGEST_QUESTION, QUESTION_MARK, bare_question, is_question, unmarked

_QUESTION_CLASS = re.compile(r"(?i)question|(?:^|[-_])q$")
_TOGGLE = re.compile(r"(?i)(?:답변|내용|상세)? ?(?:열기|닫기|펼치기|접기|더?보기|열림|닫힘)|open|close|[-+▼▲▽△∨∧]")
_MARK_ALONE = re.compile(r"\W?(?:[QA]|질문|답변) ?\d*\W?")


def read_page(file: SourceFile) -> list[Block]:
    html = file.text()
    if re.search(r"(?i)<(?:head|body)\b", html) and not re.search(r"(?i)</(?:body|html)\s*>", html):
        raise file.damaged("HTML")
    runs = _main(read_runs(html, file.place))
    content, entries = _content(runs), _entries(runs)
    # A few questions in a corner do not make a page an FAQ.
    return entries if len(join(entries)) > len(join(content)) / 4 else content


def _main(runs: list[Run]) -> list[Run]:
    """What the page calls its main content, if one element alone has that name and a fair share of the text."""
    elements = set(chain.from_iterable(run.path for run in runs))
    for name in ("main", "content", "contents"):
        named = [element for element in elements if name == element.tag or name in element.names]
        inside = [run for run in runs if named[0] in run.path] if len(named) == 1 else []
        if len(join(_content(inside))) > len(join(_content(runs))) / 5:
            return inside
    return runs


def _content(runs: list[Run]) -> list[Block]:
    shown = (run for run in runs if not (run.linked or run.holder.in_pop_up or run.holder.is_chrome))
    return [block for run in shown for block in run.blocks]


def _entries(runs: list[Run]) -> list[Block]:
    """The questions as entries, each with its answer, under the page's headings."""
    runs = [run for run in runs if run.row or not _is_label(run.text)]
    starts = _find_questions(runs)
    if not starts:
        return []
    titles = _titles([runs[start] for start in starts])
    # An answer ends with the element that usually holds both a question and what follows it.
    reach = median_low(len(runs[i].boxes) - _shared_depth(runs[i], runs[i + 1]) for i in starts if i + 1 < len(runs))
    blocks = [block for block in _content(runs[: starts[0]]) if block.level]
    for title, (start, end) in zip(titles, pairwise([*starts, len(runs)]), strict=True):
        question, stop = runs[start], start + 1
        depth = len(question.boxes) - reach
        while stop < end and (shared := _shared_depth(question, runs[stop])) >= depth:
            # Where all questions share one parent, a heading beside them opens the next group.
            if (
                0 < runs[stop].holder.level <= (question.holder.level or 3)
                and len(runs[stop].boxes) == shared + 1
                and stop > start + 1
            ):
                break
            stop += 1
        answer = join(block for run in _unlabelled(runs[start + 1 : stop]) for block in run.blocks)
        blocks += [Block(title, ENTRY), *paragraph(unmarked(ANSWER_MARK, answer))]
        blocks += [block for block in _content(runs[stop:end]) if block.level]
    return blocks


def _find_questions(runs: list[Run]) -> list[int]:
    """A site sets all its questions alike, so they are the group of like elements that reads most like questions."""
    groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, run in enumerate(runs):
        tags = [box.tag for box in run.boxes[-3:]]
        nearest = run.path[max(run.path.index(run.boxes[-1]) - 1, 0) :]
        for name in dict.fromkeys(name for element in nearest for name in (element.tag, *element.names)):
            groups[(*tags, name)].append(index)
        if _is_marked(run):
            groups[tuple(tags)].append(index)
    asks = list(map(_asks, runs))

    def score(members: list[int]) -> float:
        hits = sum(asks[index] for index in members)
        # Like elements in a row are a menu or a text, with no answers between them.
        in_a_row = sum(following == index + 1 for index, following in pairwise([*members, len(runs)]))
        is_alone = len(members) == 1 and runs[members[0]].boxes[-1].tag not in ("dt", "summary")
        if is_alone or hits < len(members) / 3 or in_a_row > len(members) / 3:
            return 0
        return hits**3 / len(members)

    best = max(groups.values(), key=score, default=[])
    return best if best and score(best) else []


def _asks(run: Run) -> bool:
    words = [piece.strip() for piece in run.pieces if piece.strip()]
    if len(run.text) > LONGEST_QUESTION or ANSWER_MARK.fullmatch(words[0]):
        return False
    return (
        any(map(is_question, [run.text, *words[-2:]]))
        or _is_marked(run)
        or any(e.tag == "summary" or any(map(_QUESTION_CLASS.search, e.names)) for e in run.path[-2:])
        or (run.holder.in_faq and (run.boxes[-1].tag in ("dt", "button") or run.linked))
    )


def _is_marked(run: Run) -> bool:
    return bool(QUESTION_MARK.match(run.row.text if run.row else run.pieces[0].strip()))


def _titles(questions: list[Run]) -> list[str]:
    """Without the marks and the button labels that stand beside each question."""
    pieces = ["\0".join(run.pieces).strip(" \n\0").split("\0") for run in questions]
    endings = Counter(parts[-1].strip() for parts in pieces if len(parts) > 1)
    titles = []
    for parts in pieces:
        last = parts[-1].strip()
        if len(parts) > 1 and (_is_label(last) or (endings[last] == len(pieces) > 1 and not is_question(last))):
            parts.pop()
        if len(parts) > 1 and _is_label(parts[0].strip()):
            parts.pop(0)
        titles.append(bare_question(join(paragraph("".join(parts), ENTRY))))
    return titles


def _unlabelled(answer: list[Run]) -> list[Run]:
    runs = [run for run in answer if not run.holder.is_chrome]
    if runs and _is_label(runs[0].pieces[0].strip()):
        runs[0] = replace(runs[0], pieces=runs[0].pieces[1:])
    return runs


def _is_label(text: str) -> bool:
    return bool(_MARK_ALONE.fullmatch(text) or _TOGGLE.fullmatch(text))


def _shared_depth(one: Run, other: Run) -> int:
    return sum(map(is_, one.boxes, other.boxes))
