"""The surroundings of one part of a statement: the list that it closes, and the clause that follows it."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from graph_build.faq.relations.statements import Part
from graph_build.faq.relations.subjects import OBJECT, Name, is_purpose

NEGATION = re.compile(
    r"않|없|불가|불필요|못[하합해 ]|아[니닌닙]|안 ?[되됩돼]|(?<!\S)안 |면제|생략|제외|말고|마[세십]|어[렵려]|중단|금지"
)
# Further from its predicate than this, a part too often belongs to another.
MAX_DISTANCE = 4

# An auxiliary verb or a quotation follows these endings, so the clause goes on.
_UNFINISHED = re.compile(r"(?:[아어여해셔내려워봐줘게지야]|[다라]고|[지야기][는도만])$(?<!지만)")
_LIGHT = re.compile("[하할해합]|가능")
_CONJUNCTION = ("", "과", "와", "및", "나", "이나", "또는", "혹은")


class Clause(NamedTuple):
    """What follows a target: the parts before the predicate, and the predicate with its auxiliaries."""

    arguments: Sequence[Part] = ()
    predicate: str = ""
    verb: str = ""


def clause_after(parts: Sequence[Part], at: int) -> Clause:
    """The predicate is empty if it is far off or denied."""
    rest = parts[at + 1 :]
    start = next((n for n, part in enumerate(rest) if part.is_predicate), max(len(rest) - 1, 0))
    words = [part.text for part in rest[start:]]
    end = 0
    while end + 1 < len(words) and (
        _UNFINISHED.search(words[end])
        or not rest[start + end].tag.startswith(("EC", "EF"))
        or words[end + 1].startswith(("됩", "되", "돼", "안", "있"))
    ):
        # An adnominal ending makes a relative clause, unless 수 follows.
        if rest[start + end].tag == "ETM" and not words[end + 1].startswith("수"):
            return Clause()
        end += 1
    predicate = " ".join(words[: end + 1])
    if start > MAX_DISTANCE or NEGATION.search(" ".join([*(part.text for part in rest[:start]), predicate])):
        return Clause()
    arguments = rest[:start]
    if any(
        is_purpose(rest, n) or part.head == "경우" or part.tail.startswith("후") for n, part in enumerate(arguments)
    ):
        return Clause()
    # The verb is 해지 in 해지할, and also in 해지가 가능 and 해지를 해야. A longer noun names the matter itself.
    if stem := re.match("(?!가능)([가-힣]{2,}?)[하할해합받]", predicate):
        return Clause(arguments, predicate, stem[1])
    last = arguments[-1] if arguments else None
    if last and len(last.nouns) == 1 and len(last.head) <= 2 and last.tail in OBJECT and _LIGHT.match(predicate):
        return Clause(arguments[:-1], predicate, last.head)
    return Clause(arguments, predicate)


def coordinated(parts: Sequence[Part], at: int, name: Callable[[Part], Name]) -> tuple[int, list[Name]]:
    """Where the list that ends at a part begins, and those of its items that have a name."""
    start = at
    while start:
        item = parts[start - 1]
        joined = item.tail == "의" or (item.tail in _CONJUNCTION and (item.tail or item.listed))
        if not (joined if item.nouns else item.tag == "MM"):
            break
        start -= 1
    return start, [found for part in parts[start : at + 1] if part.tail != "의" and (found := name(part))]
