"""Kiwi, asked about single words: alone first, and between their neighbours only where that changes the terms."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from graph_build.korean.rules import Morpheme, Reading, apply_rules, read_foreign
from graph_build.korean.words import CLOSE, OPEN, SPACE

# A second analysis whose log-probability is within this of the first could win in context.
AMBIGUITY_MARGIN = 5.0

# The gaps across which a neighbour is shown to Kiwi, and what is written for them. A particle follows `(IRP)`.
SEPARATORS = {SPACE: " ", CLOSE: ")", OPEN | CLOSE: ")"}


class Context(NamedTuple):
    """A word with its neighbours, separators included, so that the three strings join into a text."""

    before: str
    word: str
    after: str


def _morphemes(tokens: Iterable[Any], offset: int, length: int) -> list[Morpheme]:
    morphemes = []
    for token in tokens:
        start = token.start - offset
        if 0 <= start < length:
            # VV-I and VV-R mark conjugation classes.
            morphemes.append(Morpheme(token.form, token.tag.partition("-")[0], start, min(start + token.len, length)))
    return morphemes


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
        kiwi = Kiwi(num_workers=-1 if self._threads else 0, load_multi_dict=False)
        kiwi.global_config.cutoff_threshold = AMBIGUITY_MARGIN
        for term in self._dictionary:
            kiwi.add_user_word("".join(term.split()), "NNP", AMBIGUITY_MARGIN)
        return kiwi

    def _analyse(self, texts: Sequence[str], top_n: int) -> Iterator[Any]:
        options = {"top_n": top_n, "match_options": 0, "z_coda": False}
        if self._threads and texts:
            yield from self._kiwi.analyze(texts, **options)
        else:
            yield from (self._kiwi.analyze(text, **options) for text in texts)

    def read_alone(self, words: Sequence[str]) -> Iterator[tuple[Reading, bool]]:
        """Each word's likeliest reading, and whether it is ambiguous."""
        foreign = [read_foreign(word) for word in words]
        analyses = self._analyse([word for word, known in zip(words, foreign, strict=True) if not known], 2)
        for word, known in zip(words, foreign, strict=True):
            if known:
                yield known, False
                continue
            (tokens, best), *others = next(analyses)
            reading = apply_rules(word, _morphemes(tokens, 0, len(word)))
            rivals = (_morphemes(tokens, 0, len(word)) for tokens, score in others if best - score < AMBIGUITY_MARGIN)
            yield reading, any(_spans(apply_rules(word, rival)) != _spans(reading) for rival in rivals)

    def read_in_context(self, contexts: Sequence[Context]) -> Iterator[Reading]:
        analyses = self._analyse(["".join(context) for context in contexts], 1)
        for (before, word, _), analysis in zip(contexts, analyses, strict=True):
            yield apply_rules(word, _morphemes(analysis[0][0], len(before), len(word)))
