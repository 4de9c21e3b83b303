"""Read one short text, such as a query, by the rules that a build applies to a corpus."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from graph_build.korean.rules import Reading
from graph_build.korean.tagger import SEPARATORS, Context, Tagger
from graph_build.korean.words import SENTENCE, SPACE, split_words

# Bounds the memory of a long-running server to some tens of megabytes.
REMEMBERED_WORDS = 50_000


class Word(NamedTuple):
    """The offsets inside `reading` count from `start`."""

    text: str
    start: int
    gap: int
    reading: Reading

    @property
    def terms(self) -> list[str]:
        return [self.text[term.start : term.end] for term in self.reading.terms]


class Reader:
    """Keep one and reuse it: it loads Kiwi once and remembers words. `dictionary` holds the user's own terms."""

    def __init__(self, dictionary: Sequence[str] = ()) -> None:
        tagger = Tagger(dictionary, threads=False)
        self._alone = lru_cache(REMEMBERED_WORDS)(lambda word: next(tagger.read_alone([word])))
        self._in_context = lru_cache(REMEMBERED_WORDS)(lambda context: next(tagger.read_in_context([context])))

    def read(self, text: str) -> list[Word]:
        """The words of a normalised text."""
        split = split_words([text])
        spellings, gaps = split.spelling.split(), [*split.gap.tolist(), SENTENCE]
        words = []
        for at, (spelling, start) in enumerate(zip(spellings, split.start.tolist(), strict=True)):
            reading, ambiguous = self._alone(spelling)
            if ambiguous:
                before = spellings[at - 1] + SEPARATORS[gaps[at]] if gaps[at] in SEPARATORS else ""
                after = " " + spellings[at + 1] if gaps[at + 1] == SPACE else ""
                if before or after:
                    reading = self._in_context(Context(before, spelling, after))
            words.append(Word(spelling, start, gaps[at], reading))
        return words
