"""Sentences as case frames read them: runs of nouns, each with its particle, and the predicates between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from graph_build.faq.terms.mentions import Mentions
from graph_build.faq.text.sequence import WordSequence
from graph_build.korean.words import ARROW, CLOSE, MARK, OPEN, SPACE

# Written apart, these still act as the particle of the nouns before them: 해지 시, 7일 이내에, 여권 또는.
_POSTPOSITION = re.compile(
    r"(?:시|[전후중등내안]|이[내후전상하]|동안|및|또는|혹은|[을를]?통(?:해|하여)서?|위(?:해|하여)서?)"
    r"(?:에서|에|로|으로|부터|까지|[을를이가의]|입니다)?[은는도만]?"
)
_PARTICLE = re.compile(r"(?:에서|에|으?로|부터|까지)[는도만]?|[을를이가은는의과와도만]|이?[나란]|입니다|이[고며]")
# Many nouns have no mention, such as 경우 and 것. Their particle starts where the packed morphemes say.
_CASE_START = r"^(?:\S+ (?:N|S|X[PR]|XSN|MM)\w* \d+ \d+\t)+\S+ (?:J\w+|VCP) (\d+) "


class Noun(NamedTuple):
    """`key` is empty for a noun that is no term. `first` and `last` are positions in the word sequence."""

    text: str
    key: str
    type: str
    first: int
    last: int


@dataclass(slots=True)
class Part:
    """Nouns and their `tail`; or, with no nouns, any other word. `tag` is that of the last morpheme."""

    nouns: list[Noun]
    tail: str
    tag: str
    # Whether a comma or a like mark follows.
    listed: bool = False

    @property
    def text(self) -> str:
        return "".join([noun.text for noun in self.nouns]) + self.tail

    @property
    def head(self) -> str:
        return self.nouns[-1].text if self.nouns else ""

    @property
    def is_predicate(self) -> bool:
        return self.tag[0] == "E"


def _tokens(sequence: WordSequence, mentions: Mentions, types: pl.Series, at: np.ndarray) -> pl.DataFrame:
    """The words at some positions. The longest mention that starts at a word stands for all the words in it."""
    words = sequence.words.select("sentence", "gap", "reading")[at].with_columns(first=at.astype(np.uint32))
    readings = sequence.readings[words["reading"]]
    case = pl.col("morphemes").str.extract(_CASE_START).cast(pl.UInt32)
    tag = pl.col("morphemes").str.extract(r" (\w+) \d+ \d+$").fill_null("NNG")
    size = pl.coalesce(case, pl.when(tag.str.contains("^(?:N|S|XSN)")).then(pl.col("word").str.len_chars()), 0)
    words = words.with_columns(*readings.select("word", size=size, tag=tag))
    row = np.searchsorted(mentions.rows["first"].to_numpy(), words["first"].to_numpy())
    inside = mentions.rows[np.unique(row[row < mentions.rows.height])].unique("first", keep="first")
    named = mentions.spellings.select("text", "key", "tail", type=types)[inside["spelling"]]
    words = words.join(named.with_columns(*inside.select("first", "last")), "first", "left", maintain_order="left")
    words = words.with_columns(pl.col("last").fill_null(pl.col("first")))
    return words.filter((pl.col("first") > pl.col("last").cum_max().shift()).fill_null(True)).select(
        "sentence",
        "gap",
        "word",
        "tag",
        pl.col("tail").fill_null(pl.col("word").str.slice("size")),
        pl.col("text").fill_null(pl.col("word").str.head("size")),
        pl.col("key", "type").fill_null(""),
        "first",
        "last",
    )


def _parts(tokens: Iterator[tuple[int, int, str, str, str, str, str, str, int, int]]) -> list[Part]:
    parts: list[Part] = []
    aside = False
    for _, gap, word, tag, tail, text, key, kind, first, last in tokens:
        # A bracket that is written against a word holds a remark on it: 신분증(사본)을.
        aside = (aside and not gap & CLOSE) or (gap == OPEN and kind != "menu path" and bool(parts))
        if aside:
            continue
        # The end of a name, such as the 정산 of 빠른정산, must not be taken for the whole.
        noun = Noun(text, key if kind or word.startswith(text) else "", kind, first, last)
        before = parts[-1] if parts and parts[-1].nouns and not parts[-1].is_predicate else None
        if parts and gap & (MARK | ARROW):
            parts[-1].listed, before = True, None
        if before and (_POSTPOSITION.fullmatch(word) or (not before.tail and _PARTICLE.fullmatch(word))):
            before.tail += word
            before.tag = "EF" if word.endswith(("입니다", "이고", "이며")) else "J"
        elif before and text and not before.tail and (gap == SPACE or not key or text in ("메뉴", "화면")):
            before.nouns.append(noun)
            before.tail, before.tag = tail, tag
        else:
            # A span ends in a noun, whatever its first word was.
            parts.append(Part([noun] if text else [], tail, tag if first == last else "J"))
    return parts


def read_statements(
    sequence: WordSequence, mentions: Mentions, types: pl.Series, sentences: np.ndarray
) -> dict[int, list[Part]]:
    """The parts of some sentences, given in order. `types` has the entity type of each spelling."""
    first, end = np.searchsorted(
        sequence.words["sentence"].to_numpy(), np.add.outer([0, 1], sentences).astype(np.uint32)
    )
    sizes = end - first
    at = np.arange(sizes.sum()) + np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
    tokens = _tokens(sequence, mentions, types, at).iter_rows()
    return {sentence: _parts(group) for sentence, group in groupby(tokens, lambda token: token[0])}
