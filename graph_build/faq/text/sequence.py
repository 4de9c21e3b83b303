"""The corpus as a sequence of analysed words: what the graph and the search index are both made from.

sequence = resolve(tables, analysis)      every word of the corpus, with its reading
sequence.morphemes()                      every reading's morphemes, verbs and adjectives included
Reader(dictionary_of(tables)).read(text)  the words of one normalised text, by the same rules
term_key(spelling)                        the key in an entity's id, `entity:<key>`
"""

from dataclasses import dataclass

import polars as pl

from graph_build.faq.term_files import dictionary_of
from graph_build.faq.text.analysis import CONTEXT, contexts_of, read_alone, unpack
from graph_build.faq.text.boilerplate import find_boilerplate
from graph_build.kind import Tables
from graph_build.korean.keys import term_key
from graph_build.korean.reader import Reader
from graph_build.korean.rules import Morpheme, Term
from graph_build.korean.words import SENTENCE

__all__ = ["Reader", "WordSequence", "dictionary_of", "resolve", "term_key"]


@dataclass(frozen=True)
class WordSequence:
    """`words` has a row per word of the corpus in reading order, each document's title before its body.

    document     row of tables["documents"]
    in_title     whether the word is in the title, and not in the body
    start, end   character offsets in that title or body
    gap          what precedes the word, as the bits of `graph_build.korean.words`
    sentence     counted through the whole corpus
    chunk        row of tables["chunks"]: the first that holds the word, or the document's first for a title word
    word         row of tables["vocabulary"]
    reading      row of `readings`
    boilerplate  whether the word is in text that is repeated across answers

    `readings` has a row per distinct analysis of a word: `word` as written, `rejection`, and the packed columns
    that `morphemes()` and `terms()` spread out. Its first rows are those of the vocabulary, read alone.
    """

    words: pl.DataFrame
    readings: pl.DataFrame

    def morphemes(self) -> pl.DataFrame:
        """reading, form, tag, start, end: in order, with offsets into the word."""
        return unpack(self.readings["morphemes"], Morpheme)

    def terms(self) -> pl.DataFrame:
        """reading, start, end, head, type: in order, with offsets into the word."""
        return unpack(self.readings["terms"], Term)


def resolve(tables: Tables, analysis: pl.DataFrame) -> WordSequence:
    """Give each word its reading. The result does not depend on the order of the analysis' rows."""
    columns = ["word", "morphemes", "terms", "rejection"]
    words = tables["words"]
    alone = tables["vocabulary"].join(analysis.filter(read_alone()), on="word", how="left", maintain_order="left")
    placed = contexts_of(tables, alone["ambiguous"]).join(
        analysis.filter(~read_alone()), on=CONTEXT, how="left", maintain_order="left"
    )
    others = placed.select(columns).unique(["word", "morphemes"], keep="first", maintain_order=True)
    numbered = others.select("word", "morphemes").with_row_index("reading", offset=alone.height)
    placed = placed.join(numbered, on=["word", "morphemes"])
    reading = words["word"].to_numpy().copy()
    reading[placed["position"].to_numpy()] = placed["reading"].to_numpy()
    words = words.with_columns(
        end=pl.col("start") + alone["word"].str.len_chars().gather(words["word"]),
        sentence=(pl.col("gap") & SENTENCE > 0).cum_sum() - 1,
        reading=reading,
    )
    words = words.with_columns(boilerplate=find_boilerplate(words))
    return WordSequence(words, pl.concat([alone.select(columns), others], rechunk=True))
