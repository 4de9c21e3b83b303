"""Users' own spaCy patterns, matched against words that have been read already."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.lang.ko import KoreanDefaults
from spacy.matcher import Matcher
from spacy.util import filter_spans
from spacy.vocab import create_vocab

from graph_build.korean.raw import align
from graph_build.korean.reader import Word
from graph_build.korean.rules import Morpheme, apply_rules
from graph_build.korean.spacy_pipeline import make_doc


class Patterns:
    """A pattern is a list of token descriptions, or a string that must cover whole tokens."""

    def __init__(self, patterns: Iterable[tuple[str, Any]]) -> None:
        self._vocab = create_vocab("ko", KoreanDefaults)
        self._matcher = Matcher(self._vocab, validate=True)
        self._phrases = []
        for label, pattern in patterns:
            if isinstance(pattern, str):
                self._phrases.append((label, re.compile(re.escape(align(pattern).text))))
            else:
                self._matcher.add(label, [pattern])

    def find(self, text: str, words: Sequence[Word]) -> Iterator[tuple[int, int, str]]:
        """Start, end and label of each match. Of two that overlap, the longer wins."""
        doc = make_doc(self._vocab, text, align(text), words)
        spans = list(self._matcher(doc, as_spans=True)) if len(self._matcher) and words else []
        for label, phrase in self._phrases:
            spans += filter(None, (doc.char_span(*match.span(), label) for match in phrase.finditer(text)))
        return ((span.start_char, span.end_char, span.label_) for span in filter_spans(spans))


def check_pattern(pattern: object) -> None:
    """Raise ValueError for a pattern that is malformed, or asks for what the tokens do not have, such as a parse."""
    if not isinstance(pattern, str | list):
        raise ValueError("the pattern is neither a string nor a list")
    word = Word("예", 0, 0, apply_rules("예", [Morpheme("예", "NNG", 0, 1)]))
    try:
        Patterns([("check", pattern)]).find(word.text, [word])
    except AttributeError as error:
        raise ValueError(error) from None
