"""The term rules as a spaCy pipeline.

    doc = load()("중도해지 수수료를 알려주세요")
    doc.spans["terms"]     # 중도해지, 수수료; the label is the term's type
    doc.spans["rejected"]  # 수수료를, 알려주세요; the label is the reason

A token is a term, a morpheme outside a term, or a mark. Morphemes that share a syllable (냈 = 내 + 었) share a token,
whose `tag_` and `lemma_` join theirs with "+".
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

from graph_build.korean.raw import Aligned, align
from graph_build.korean.reader import Reader, Word
from graph_build.korean.rules import Morpheme, apply_rules

TOKENIZER = "graph_build.KiwiTokenizer.v1"
COMPONENT = "korean_terms"
_WORDS = "graph_build.words"

# Universal parts of speech, by the first letters of a Sejong tag.
_POS = {"NNP": "PROPN", "NP": "PRON", "NR": "NUM", "SN": "NUM", "VA": "ADJ", "VX": "AUX", "VC": "AUX", "MM": "DET"}
_POS |= {"N": "NOUN", "V": "VERB", "M": "ADV", "J": "ADP", "E": "PART", "X": "PART", "I": "INTJ"}
_BETWEEN_WORDS = re.compile(r"\S|\s+")

Token = tuple[int, int, str, str, str]  # start, end, tag, lemma, part of speech


def _tokens(word: Word, aligned: Aligned) -> Iterator[Token]:
    morphemes, terms, _ = word.reading
    cuts = {morpheme.start for morpheme in morphemes}
    for start, end in [part[2:] for part in morphemes] + [term[:2] for term in terms]:
        cuts -= set(range(start + 1, end))
    cuts |= {0, len(word.text)} | {edge for term in terms for edge in term[:2]}
    types = {term.start: "PROPN" if term.type in ("name", "guess") else "NOUN" for term in terms}
    for start, end in pairwise(sorted(cuts)):
        inside = [part for part in morphemes if part.start < end and max(part.end, part.start + 1) > start]
        tag = "+".join(part.tag for part in inside)
        pos = types.get(start) or next((_POS[tag[:size]] for size in (3, 2, 1) if tag[:size] in _POS), "X")
        lemma = word.text[start:end] if start in types else "+".join(part.form for part in inside)
        yield *aligned.raw_span(word.start + start, word.start + end), tag, lemma, pos


def make_doc(vocab: Vocab, raw: str, aligned: Aligned, words: Iterable[Word]) -> Doc:
    """A Doc whose text is `raw`, from words that have been read already."""
    rows: list[tuple[str, bool, str, str, str]] = []
    at = 0
    for start, end, *annotation in [*(t for word in words for t in _tokens(word, aligned)), (len(raw), 0, "", "", "")]:
        for piece in _BETWEEN_WORDS.findall(raw, at, max(start, at)):
            if piece == " " and rows:
                rows[-1] = (rows[-1][0], True, *rows[-1][2:])
            else:
                rows.append((piece, False, "SP", piece, "SPACE" if piece.isspace() else "PUNCT"))
        if text := raw[max(start, at) : end]:
            rows.append((text, False, annotation[0], annotation[1], annotation[2]))
        at = max(at, end)
    columns = zip(("words", "spaces", "tags", "lemmas", "pos"), map(list, zip(*rows, strict=True)), strict=False)
    return Doc(vocab, **dict[str, Any](columns))


class KiwiTokenizer(DummyTokenizer):
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        self._reader = Reader()

    def __reduce__(self) -> tuple[type["KiwiTokenizer"], tuple[Vocab]]:
        # Kiwi cannot be pickled, and there is no other state.
        return KiwiTokenizer, (self.vocab,)

    def __call__(self, text: str) -> Doc:
        aligned = align(text)
        words = self._reader.read(aligned.text)
        doc = make_doc(self.vocab, text, aligned, words)
        # Plain values, so that `Doc.to_bytes` keeps them.
        doc.user_data[_WORDS] = [(word.text, word.start, list(map(tuple, word.reading.morphemes))) for word in words]
        return doc


def mark_terms(doc: Doc) -> Doc:
    if _WORDS not in doc.user_data:
        raise ValueError(f"{COMPONENT} needs the morphemes that the tokenizer {TOKENIZER} attaches")
    aligned = align(doc.text)
    found: dict[str, list[tuple[int, int, str]]] = {"terms": [], "rejected": []}
    for text, start, morphemes in doc.user_data[_WORDS]:
        _, terms, rejection = apply_rules(text, list(map(Morpheme._make, morphemes)))
        found["terms"] += [(start + term.start, start + term.end, term.type) for term in terms]
        if rejection:
            found["rejected"].append((start, start + len(text), rejection.value))
    for key, spans in found.items():
        marked = (doc.char_span(*aligned.raw_span(start, end), label) for start, end, label in spans)
        doc.spans[key] = [span for span in marked if span is not None]
    return doc


def create_tokenizer() -> Callable[[Language], KiwiTokenizer]:
    return lambda nlp: KiwiTokenizer(nlp.vocab)


registry.tokenizers.register(TOKENIZER, func=create_tokenizer)


@Language.factory(COMPONENT, requires=["token.tag"], assigns=["doc.spans"])
def create_term_component(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return mark_terms


def load() -> Language:
    """A Korean pipeline that needs no MeCab and no downloaded model."""
    nlp = spacy.blank("ko", config={"nlp": {"tokenizer": {"@tokenizers": TOKENIZER}}})
    nlp.add_pipe(COMPONENT)
    return nlp
