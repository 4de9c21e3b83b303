"""Every place where the corpus uses a term."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from graph_build.faq.terms.names import learn_names
from graph_build.faq.terms.spans import find_spans
from graph_build.faq.text.sequence import WordSequence
from graph_build.kind import Tables
from graph_build.korean.keys import term_keys
from graph_build.korean.rules import NOUN_TYPES
from graph_build.korean.words import SPACE


@dataclass(frozen=True)
class Mentions:
    """`rows` is in reading order, the longer mention first where two start together.

    first, last  positions in the word sequence
    spelling     row of `spellings`: text, key, type, compound (of several morphemes), head (the text of its
                 head, or null) and tail (the rest of the last word, such as a particle)
    joined       whether the mention continues a run of nouns that have only single spaces between them
    """

    rows: pl.DataFrame
    spellings: pl.DataFrame

    def column(self, name: str, at: pl.Series | np.ndarray) -> pl.Series:
        """What `spellings` says about some of the rows."""
        return self.spellings[name].gather(self.rows["spelling"].gather(at))

    @cached_property
    def uses(self) -> np.ndarray:
        """How many mentions each spelling has."""
        return np.bincount(self.rows["spelling"].to_numpy(), minlength=self.spellings.height)

    def adding(self, found: pl.DataFrame) -> Self:
        """With more mentions, given as first, last, text, type, head and tail."""
        names = ["text", "type", "head", "tail"]
        new = found.select(names).unique(maintain_order=True).with_row_index("spelling", self.spellings.height)
        rows = found.join(new, on=names, nulls_equal=True, maintain_order="left")
        rows = rows.sort("first", "last", descending=[False, True]).select("first", "last", "spelling", joined=False)
        spellings = new.with_columns(term_keys(new["text"]), compound=True).select(self.spellings.columns)
        # Inserting into sorted rows is several times cheaper than sorting them again.
        first, last = self.rows["first"].to_numpy(), self.rows["last"].to_numpy()
        at = np.searchsorted(first, rows["first"].to_numpy())
        at += (
            (first.take(at, mode="clip") == rows["first"].to_numpy())
            & (last.take(at, mode="clip") > rows["last"].to_numpy())
            if len(first)
            else 0
        )
        merged = {name: np.insert(self.rows[name].to_numpy(), at, rows[name].to_numpy()) for name in rows.columns}
        return type(self)(pl.DataFrame(merged), pl.concat([self.spellings, spellings], rechunk=True))


def _spellings(sequence: WordSequence) -> pl.DataFrame:
    terms = learn_names(sequence, sequence.terms())
    word, start, end, head = (
        pl.lit(sequence.readings["word"].gather(terms["reading"])),
        *map(pl.col, ("start", "end", "head")),
    )
    morphemes = pl.lit(sequence.readings["morphemes"].gather(terms["reading"]))
    spellings = terms.select(
        "reading",
        "type",
        text=word.str.slice(start, end - start),
        head=pl.when(head > start).then(word.str.slice(head, end - head)),
        tail=word.str.slice(end),
        compound=~(morphemes + "\t").str.contains(pl.format(" {} {}\t", start, end), literal=True),
        opens=(start == 0) & pl.col("type").is_in(NOUN_TYPES),
    )
    return spellings.with_columns(term_keys(spellings["text"]))


def find_mentions(tables: Tables, sequence: WordSequence) -> tuple[Mentions, pl.DataFrame]:
    """The terms of single words and the spans that replace them; and the spans that lie over other terms."""
    words, spellings, spans = sequence.words, _spellings(sequence), find_spans(tables, sequence)
    reading = words["reading"].to_numpy()
    per_reading = np.bincount(spellings["reading"].to_numpy(), minlength=sequence.readings.height)
    counts = per_reading.astype(np.uint8)[reading]
    counts[words["boilerplate"].to_numpy()] = 0
    for first, last in spans.filter("alone").select("first", "last").iter_rows():
        counts[first : last + 1] = 0
    # In 4월 2일, 2일 is a date and no period.
    months = np.flatnonzero(sequence.readings["word"].str.contains(r"\d월$").to_numpy()[reading[:-1]])
    counts[months + 1] *= ~sequence.readings["word"].gather(reading[months + 1]).str.contains(r"^\d+일").to_numpy()

    position = np.repeat(np.arange(len(reading), dtype=np.uint32), counts)
    spelling = (np.cumsum(per_reading) - per_reading).astype(np.uint32)[reading[position]]
    # The later terms of a word that has several.
    later = np.flatnonzero(position[1:] == position[:-1]) + 1
    spelling[later] += (later - np.searchsorted(position, position[later])).astype(np.uint32)

    opens = spellings["opens"].to_numpy()
    bare = opens & (spellings["tail"] == "").to_numpy()
    at = np.flatnonzero(bare[spelling[:-1]] & opens[spelling[1:]] & (np.diff(position) == 1)) + 1
    # Two spaces are what is left of a list or a table.
    adjacent = words["start"].to_numpy()[position[at]] == words["end"].to_numpy()[position[at - 1]] + 1
    joined = np.zeros(len(position), np.bool_)
    joined[at] = adjacent & (words["gap"].to_numpy()[position[at]] == SPACE)

    rows = pl.DataFrame({"first": position, "last": position, "spelling": spelling, "joined": joined})
    closing = sequence.readings["word"].gather(reading[spans["last"].to_numpy()])
    inside = spans["text"].str.extract(r"(\w+)\W*$")
    spans = spans.with_columns(head=pl.lit(None, pl.String), tail=closing.str.strip_prefix(inside).fill_null(""))
    mentions = Mentions(rows, spellings.drop("reading", "opens"))
    return mentions.adding(spans.filter("alone")), spans.filter(~pl.col("alone"))
