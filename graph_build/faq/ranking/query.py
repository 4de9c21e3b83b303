"""A question as the symbols that the index knows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graph_build.faq.ranking.lexicon import (
    CONTENT_TAGS,
    NOUN_TAGS,
    PREDICATE_ENDING,
    PREDICATE_TAGS,
    Lexicon,
    letters_of,
    pairs_of,
)
from graph_build.faq.ranking.wording import ASKING, question_type
from graph_build.korean.keys import term_key
from graph_build.korean.reader import Word

# What a morpheme counts for if it has alternatives, and what those count for. Any other counts 1.
REPLACEABLE_WEIGHT, ALTERNATIVE_WEIGHT = 0.7, 0.6
MAX_NAME_WORDS = 3


class Bag(NamedTuple):
    """Distinct symbols in order, and how much each counts."""

    symbols: NDArray[np.uint32]
    weights: NDArray[np.float64]


@dataclass(frozen=True)
class Query:
    """Pairs of letters run across spaces, so that spacing makes no difference to them."""

    names: Sequence[str]
    morphemes: Bag
    written_pairs: Bag
    noun_pairs: Bag
    letters: Bag
    # The share of the question's nouns that the corpus has. It is 0 if there is nothing but words of asking.
    familiar: float
    type: int


def _bag(groups: Iterable[tuple[list[int], float]]) -> Bag:
    weights: dict[int, float] = {}
    for symbols, weight in groups:
        weights = dict.fromkeys(symbols, weight) | weights
    ordered = sorted(weights)
    return Bag(np.array(ordered, np.uint32), np.array([weights[symbol] for symbol in ordered]))


def _forms_of(word: str, numbers: Mapping[str, int]) -> list[str]:
    """The word, or the two nouns that the corpus knows it as."""
    halves = ([word[:at], word[at:]] for at in range(2, len(word) - 1))
    return [word] if word in numbers else next((two for two in halves if all(half in numbers for half in two)), [])


def _names(words: Sequence[Word]) -> list[str]:
    """The keys of the terms, alone and joined to the words before them, so that a name is found however spaced."""
    names = []
    for at, word in enumerate(words):
        for term in word.reading.terms:
            names.append(word.text[term.start : term.end])
            for first in range(max(at + 1 - MAX_NAME_WORDS, 0), at):
                names.append("".join(before.text for before in words[first:at]) + word.text[: term.end])
    return list(map(term_key, names))


def make_query(words: Sequence[Word], lexicon: Lexicon, alternatives: Mapping[str, Sequence[str]]) -> Query:
    content = [
        (part.form.lower(), part.tag)
        for word in words
        for part in word.reading.morphemes
        if part.tag in CONTENT_TAGS and part.form not in ASKING
    ]
    keys = [form + PREDICATE_ENDING * (tag in PREDICATE_TAGS) for form, tag in content]
    nouns = [form for form, tag in content if tag in NOUN_TAGS]
    numbers = lexicon.numbers
    # A number says nothing of the subject, and is cut differently alone (1.2%) and before a particle (1.2%의).
    known = [form in numbers or form in alternatives for form, tag in content if tag in NOUN_TAGS and tag != "SN"]
    names = _names(words)
    others = [
        (other, ALTERNATIVE_WEIGHT / len(alternatives[key]) ** 0.5)
        for key in dict.fromkeys([*keys, *names])
        for other in alternatives.get(key, ())
    ]

    def pairs(text: str) -> Bag:
        return _bag((pairs_of(letters_of(text)).tolist(), weight) for text, weight in [(text, 1.0), *others])

    forms = [([key], REPLACEABLE_WEIGHT if key in alternatives else 1.0) for key in keys]
    forms += [(_forms_of(other, numbers), weight) for other, weight in others]
    letters = [("".join(form for form, _ in content), 1.0), *others]
    return Query(
        names,
        _bag(([numbers[key] for key in group if key in numbers], weight) for group, weight in forms),
        pairs("".join(word.text for word in words).lower()),
        pairs("".join(nouns)),
        _bag((letters_of(text).tolist(), weight) for text, weight in letters),
        sum(known) / len(known) if known else float(bool(content)),
        question_type(" ".join(word.text for word in words)),
    )
