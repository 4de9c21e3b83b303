"""Kiwi, asked about single words: alone first, and between their neighbours only where that changes the terms."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from graph_build.korean.rules import NOUN_TYPES, Morpheme, Reading, apply_rules, read_foreign
from graph_build.korean.words import CLOSE, OPEN, SPACE

# A second analysis whose log-probability is within this of the first could win in context.
AMBIGUITY_MARGIN = 4.0
# A longer word is its own context: neighbours mend its reading no oftener than they spoil it.
MAX_AMBIGUOUS_LENGTH = 5
# Alone, 수도 is a city beyond doubt. After 할 it is a bound noun and a particle.
_BOUND_NOUN = re.compile("[수바줄데지리등중전건](?:[도가의인일]|이다)")

# The gaps across which a neighbour is shown to Kiwi, and what is written for them. A particle follows `(IRP)`.
SEPARATORS = {SPACE: " ", CLOSE: ")", OPEN | CLOSE: ")"}


class Context(NamedTuple):
    """A word with its neighbours, separators included, so that the three strings join into a text."""

    before: str
    word: str
    after: str


def _read(tokens: Iterable[Any], word: str, offset: int = 0) -> Reading:
    morphemes, length, guessed = [], len(word), False
    for token in tokens:
        start = token.start - offset
        if 0 <= start < length:
            # VV-I and VV-R mark conjugation classes.
            morphemes.append(Morpheme(token.form, token.tag.partition("-")[0], start, min(start + token.len, length)))
            guessed = guessed or (token.oov and token.tag[0] == "N")
    reading = apply_rules(word, morphemes)
    if guessed:
        terms = [term._replace(type="guess") if term.type in NOUN_TYPES else term for term in reading.terms]
        return reading._replace(terms=terms)
    return reading


def _top_n(word: str) -> int:
    """How many analyses to ask for. A second costs half as much again."""
    return 2 if len(word) <= MAX_AMBIGUOUS_LENGTH else 1


def _spans(reading: Reading) -> list[tuple[int, int]]:
    return [term[:2] for term in reading.terms]


class Tagger:
    """Loads Kiwi on first use. Make one in the process that uses it: Kiwi's threads do not survive a fork."""

    def __init__(self, dictionary: Sequence[str] = (), *, threads: bool = True) -> None:
        self._dictionary = dictionary
        self._threads = threads

    @cached_property
    def _kiwi(self) -> Any:
        from kiwipiepy import Kiwi

        # The multi-word dictionary doubles the loading time, and cannot match inside a single word.
        # Kiwi warns whoever asks for no workers that 0 once meant all cores.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            kiwi = Kiwi(num_workers=-1 if self._threads else 0, load_multi_dict=False, load_typo_dict=False)
        kiwi.global_config.cutoff_threshold = AMBIGUITY_MARGIN
        for term in self._dictionary:
            kiwi.add_user_word("".join(term.split()), "NNP", AMBIGUITY_MARGIN)
        return kiwi

    def _analyse(self, texts: Sequence[str], top_n: int) -> Iterator[Any]:
        options = {"top_n": top_n, "match_options": 0, "z_coda": False, "open_ending": True}
        if self._threads and texts:
            yield from self._kiwi.analyze(texts, **options)
        else:
            yield from (self._kiwi.analyze(text, **options) for text in texts)

    def read_alone(self, words: Sequence[str]) -> Iterator[tuple[Reading, bool]]:
        """Each word's likeliest reading, and whether it is ambiguous."""
        foreign = [read_foreign(word) for word in words]
        korean = [word for word, known in zip(words, foreign, strict=True) if not known]
        analyses = {n: self._analyse([word for word in korean if _top_n(word) == n], n) for n in (1, 2)}
        for word, known in zip(words, foreign, strict=True):
            if known:
                yield known, False
                continue
            (tokens, best), *others = next(analyses[top_n := _top_n(word)])
            reading = _read(tokens, word)
            # A bound noun leans on the word before it, so that word decides between 수+급+자격증 and 수급+자격증.
            leans = top_n == 1 and any(token.tag == "NNB" for token in tokens[:1])
            ambiguous = leans or bool(_BOUND_NOUN.fullmatch(word))
            for rival, score in others:
                # Any word could be an unknown name, but neighbours are no evidence that it is one.
                if best - score < AMBIGUITY_MARGIN and not rival[0].oov:
                    ambiguous |= _spans(_read(rival, word)) != _spans(reading)
            yield reading, ambiguous

    def read_in_context(self, contexts: Sequence[Context]) -> Iterator[Reading]:
        analyses = self._analyse(["".join(context) for context in contexts], 1)
        for (before, word, _), analysis in zip(contexts, analyses, strict=True):
            yield _read(analysis[0][0], word, len(before))
