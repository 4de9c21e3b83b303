"""A closer look at the best few dozen documents: how much of the question each holds, and how close together."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from graph_build.faq.ranking.lexicon import Integers, Ragged, pairs_of, spread
from graph_build.faq.ranking.passages import TITLE_WEIGHT, Passages
from graph_build.faq.ranking.query import Bag, Query
from graph_build.search.lexical import LENGTH_NORMALISATION, SATURATION
from graph_build.search.scores import Rows, Scores

# A window is two steps of this many words.
CLAUSE_STEP, PARAGRAPH_STEP = 8, 25
# The opening of a document that has no title stands in for one.
OPENING_WORDS = 20

T = TypeVar("T")


class Signals(NamedTuple, Generic[T]):
    """Each runs from 0 to 1."""

    nouns: T  # the share of the question's noun pairs that the passage has
    letters: T  # BM25F over single letters, which finds 마통 in 마이너스통장 and 환불 near 환급
    title: T  # the share of the title's letters that the question has
    paragraph: T  # the best wide window, by the pairs that tell the candidates apart
    clause: T  # the best narrow window, by morphemes
    type: T  # whether the title asks as the question does: how, when, why and so on
    brevity: T  # a long document holds many words by chance


# Fitted as one softmax over many collections; docs/evaluation.md has the method. With LEXICAL_WEIGHT, they sum to 1.
LEXICAL_WEIGHT = 0.25
WEIGHTS = Signals(nouns=0.19, letters=0.12, title=0.12, paragraph=0.11, clause=0.08, type=0.04, brevity=0.09)


class _Matches(NamedTuple):
    """For each occurrence of one of a question's symbols: the word that it is in, and its place in the Bag."""

    word: Integers
    slot: Integers
    slots: int


class _Excerpts:
    """The candidates' titles and, after all those, their best chunks with the chunk on either side."""

    def __init__(self, passages: Passages, documents: Rows, chunks: Integers) -> None:
        firsts, bodies = passages.firsts, passages.bodies
        start = bodies.starts[np.maximum(chunks - 1, firsts[documents])]
        self.body_lengths = bodies.starts[np.minimum(chunks + 2, firsts[documents + 1])] - start
        titles, title_owners = passages.titles.take(documents)
        self.count, self.title_words = len(documents), len(titles)
        self.title_lengths = np.bincount(title_owners, minlength=self.count)
        places = spread(start, self.body_lengths)
        self.readings = np.concatenate([titles, bodies.values.take(places)], dtype=np.intp)
        body_owners = np.repeat(np.arange(self.count), self.body_lengths)
        self.owners = np.concatenate([title_owners, body_owners])
        self.offsets = np.concatenate([np.zeros(len(titles), np.intp), places - start.take(body_owners)])

    def match(self, symbols: Ragged, bag: Bag, *, paired: bool = False) -> _Matches:
        values, words = symbols.take(self.readings)
        # A table of 16 bits rules out nearly every symbol at less cost than searching for each.
        possible = np.zeros(1 << 16, np.bool_)
        possible[bag.symbols.astype(np.uint16)] = True
        at = np.flatnonzero(possible.take((values[1:] if paired else values).astype(np.uint16, copy=False)))
        found = pairs_of(values).take(at) if paired else values.take(at)
        slots = bag.symbols.searchsorted(found)
        same = bag.symbols.take(slots, mode="clip") == found
        return _Matches(words.take(at[same] + paired), slots[same], len(bag.symbols))

    def counts(self, matches: _Matches) -> NDArray[np.intp]:
        """By field (title, body), candidate and slot."""
        rows = self.owners.take(matches.word) + self.count * (matches.word >= self.title_words)
        cells = np.bincount(rows * matches.slots + matches.slot, minlength=2 * self.count * matches.slots)
        return cells.reshape(2, self.count, matches.slots)

    def best_window(self, matches: _Matches, step: int, weights: Scores) -> Scores:
        """`weights` has a row for each candidate, or one for all."""
        windows = self.body_lengths // step + 2
        firsts = np.cumsum(windows) - windows
        inside = matches.word >= self.title_words
        word, slot = matches.word[inside], matches.slot[inside]
        owner = self.owners.take(word)
        window = firsts.take(owner) + self.offsets.take(word) // step
        held = np.zeros((windows.sum(), matches.slots), np.float32)
        held[window, slot] = held[window + 1, slot] = weights[slot] if weights.ndim == 1 else weights[owner, slot]
        return np.maximum.reduceat(held @ np.ones(matches.slots, np.float32), firsts)


def _shares(weights: Scores) -> Scores:
    return weights / (weights.sum() or 1)


def measure(passages: Passages, query: Query, documents: Rows, chunks: Integers) -> Signals[Scores]:
    """`chunks` holds the best chunk of each of the documents."""
    lexicon, text = passages.lexicon, _Excerpts(passages, documents, chunks)
    usual_title, usual_chunk, usual_document = passages.usual_lengths

    def damping(lengths: Integers, usual: float) -> Scores:
        return (1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * np.maximum(lengths, 1) / usual)[:, None]

    letters = text.match(lexicon.content, query.letters)
    in_title, in_body = text.counts(letters)
    frequency = TITLE_WEIGHT * in_title / damping(text.title_lengths, usual_title)
    frequency += in_body / damping(text.body_lengths, usual_chunk)

    heading = (text.title_lengths == 0).take(text.owners) & (text.offsets < OPENING_WORDS)
    heading[: text.title_words] = True
    readings, own = text.readings[heading], heading.take(letters.word)
    sizes = lexicon.content.starts.take(readings + 1) - lexicon.content.starts.take(readings)
    asked = np.bincount(text.owners.take(letters.word[own]), query.letters.weights.take(letters.slot[own]), text.count)

    pairs = text.match(lexicon.written, query.written_pairs, paired=True)
    held = text.counts(pairs) > 0
    holders = held.any(axis=0).sum(axis=0)
    features = lexicon.features_of(query.written_pairs.symbols)
    # A pair that occurs only across spaces has no count of its own, and is taken to be of middling rarity.
    known = passages.postings.rarity(features[features >= 0])
    rarity = np.full(len(features), np.sort(known)[len(known) // 2] if len(known) else 1.0)
    rarity[features >= 0] = known
    telling = _shares(query.written_pairs.weights * rarity * np.log1p(text.count / (holders + 1)) * (holders > 0))

    nouns = text.counts(text.match(lexicon.nouns, query.noun_pairs, paired=True)).any(axis=0)
    morphemes = text.match(lexicon.morphemes, query.morphemes)
    types = passages.types[documents]
    return Signals(
        nouns=nouns @ _shares(query.noun_pairs.weights),
        letters=frequency / (frequency + SATURATION) @ _shares(query.letters.weights),
        # Two more letters keep a title of one word from matching in full.
        title=asked / (np.bincount(text.owners[heading], sizes, text.count) + 2),
        paragraph=held[0] @ telling + text.best_window(pairs, PARAGRAPH_STEP, ~held[0] * telling),
        clause=text.best_window(morphemes, CLAUSE_STEP, _shares(query.morphemes.weights)),
        type=np.bitwise_count(types & query.type)
        / np.sqrt((np.bitwise_count(types) + 1.0) * (query.type.bit_count() + 1)),
        brevity=1 / (1 + passages.lengths[documents] / usual_document),
    )


def rerank(passages: Passages, query: Query, lexical: Scores, documents: Rows, chunks: Integers) -> Scores:
    """New scores for all documents. The candidates only gain, so they stay ahead of the others."""
    scores = LEXICAL_WEIGHT * lexical
    if len(documents):
        scores[documents] += np.dot(WEIGHTS, measure(passages, query, documents, chunks))
    return scores
