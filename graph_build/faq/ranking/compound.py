"""Splits a question that asks several things."""

import re
from collections.abc import Callable, Sequence

from graph_build.korean.reader import Word
from graph_build.sources.text import normalise

MAX_PARTS = 3
MIN_PART_WORDS = 2

INSTRUCTIONS = (
    f"The user's message is a question for a search engine. If it asks about several things, write up to {MAX_PARTS} "
    "self-contained questions, one for each, in its language. Otherwise repeat it. One question a line, nothing else."
)

_ADDING = frozenset({"그리고", "또", "또한", "아울러"})
# 얼마이고, 무엇이며, 언제인지: a clause that asks, and then goes on.
_ASKING_CLAUSE = re.compile(r"(?:이며|이고|되며|되고|하며|[는인은한]지[와랑]?)$")
_ASKING_WORD = re.compile(r"무엇|뭐|어떻|어떤|어디|언제|얼마|누구|몇|왜")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d[.)])\s+")


def _by_rule(question: str, words: Sequence[Word]) -> list[Sequence[Word]]:
    parts: list[list[Word]] = [[]]
    for at, word in enumerate(words):
        last = words[at - 1]
        between = question[last.start + len(last.text) : word.start] if at else ""
        asks = "," in between or any(_ASKING_WORD.match(earlier.text) for earlier in parts[-1])
        ends = "?" in between or word.text in _ADDING or (asks and _ASKING_CLAUSE.search(last.text))
        if ends and len(parts[-1]) >= MIN_PART_WORDS and len(parts) < MAX_PARTS:
            parts.append([])
        parts[-1].append(word)
    return [part for part in parts if len(part) >= MIN_PART_WORDS and any(word.reading.terms for word in part)]


def _joins(word: Word) -> bool:
    # Kiwi cannot always tell "and" from "with", and it reads 한도랑 as 한 도랑.
    return word.text.endswith(("및", "랑")) or any(
        part.tag == "JC" or (part.tag == "JKB" and part.form in ("와", "과", "하고")) for part in word.reading.morphemes
    )


def _questions_in(reply: str) -> list[str]:
    """Without a model's reasoning, or a line that introduces the list."""
    lines = (_BULLET.sub("", line).strip() for line in normalise(reply).rpartition("</think>")[2].splitlines())
    return list(dict.fromkeys(line for line in lines if line and not line.endswith(":")))


def split_question(
    question: str,
    words: Sequence[Word],
    read: Callable[[str], Sequence[Word]],
    ask: Callable[[str, str], str | None] | None,
    degraded: list[str],
) -> list[Sequence[Word]]:
    """The parts, or none if the question asks one thing. The LLM is asked only where there may be a joint."""
    parts = _by_rule(question, words)
    if ask and (len(parts) > 1 or any(map(_joins, words[:-1]))):
        if not (lines := _questions_in(ask(INSTRUCTIONS, question) or "")):
            degraded.append(
                "The LLM failed, so the question was split by rule. Check its server, its name and its key."
            )
        else:
            parts = [read(line[: 2 * len(question)]) for line in lines[:MAX_PARTS]]
    return parts if len(parts) > 1 else []
