"""Terms that are accidents of one passage, and no part of the corpus's vocabulary."""

import re

import numpy as np
import polars as pl

from graph_build.faq.terms.mentions import Mentions
from graph_build.faq.text.sequence import WordSequence
from graph_build.korean.lexicon import TYPE_PATTERNS
from graph_build.korean.rules import NOUN_TYPES

# Text scraped from HTML often loses its line breaks, which shows where one sentence runs into the next.
_RUN_ON = r"[다요]\.[가-힣\d※■▶·*①-⑳-]"
_ENGLISH = r"^[A-Za-z][a-z]+\d*$"
_ODD = r"[a-z_\p{Han}]|.\d|^[A-Z]{2}$|[가-힣][A-Z]$"
# A count (20글자), or the end of the cell before (가능매출규모, 방법고객). 2단계 and 4대보험 are names.
_LEFTOVER = r"^\d+[^\d종급형차단대세인A-Z]|^(?:가능|불가|다음|첫째|참고|방법)[^성론].|부탁$"
_STUTTER = re.compile(r"([가-힣]{2}).*\1")
_PARTICLE = "..[이가은의로란도만과와]$"
# These endings are evidence enough that a compound was meant.
_FORMAL = f"(?:{'|'.join(TYPE_PATTERNS[name] for name in ('law', 'document', 'product'))})$"
# Beyond this many uses, a term is hardly one passage pasted again and again.
MAX_COPIES = 30
MAX_LONE_COMPOUND = 8
FAR_COMMONER = 5
MAX_ACRONYM = 5


def _constant(column: str) -> pl.Expr:
    return pl.col(column).min() == pl.col(column).max()


def find_accidents(mentions: Mentions, sequence: WordSequence, documents: pl.DataFrame) -> pl.Series:
    """The keys of rare terms that no question uses and that look like accidents."""
    spellings = mentions.spellings.with_columns(uses=mentions.uses)
    rare = spellings.select((pl.col("uses").sum().over("key") <= MAX_COPIES) & pl.col("type").is_in(NOUN_TYPES))
    rows = mentions.rows.filter(rare.to_series().gather(mentions.rows["spelling"]))
    signs = spellings.select(
        bare=pl.col("tail") == "",
        english=pl.col("text").str.contains(_ENGLISH),
        odd=pl.col("text").str.contains(_ODD),
        latin=pl.col("text").str.contains(r"^[A-Za-z]+\d*$"),
        guess=pl.col("type") == "guess",
        compound="compound",
    )
    texts = documents.select(run_on=pl.col("text").str.contains(_RUN_ON), korean=pl.col("text").str.contains("[가-힣]"))
    places = sequence.words.select("document", "in_title")[rows["first"]]
    word = sequence.words["word"].to_numpy()
    uses = signs[rows["spelling"]].with_columns(
        *texts[places["document"]],
        key=spellings["key"].gather(rows["spelling"]),
        previous=word.take(rows["first"].to_numpy().astype(np.int64) - 1, mode="clip"),
        next=word.take(rows["last"].to_numpy().astype(np.int64) + 1, mode="clip"),
        asked=places["in_title"],
        phrase=rows["last"] > rows["first"],
    )
    terms = uses.group_by("key").agg(
        pl.col(*signs.columns, *texts.columns).all(),
        pl.col("asked", "phrase").any(),
        pl.len(),
        lone=_constant("next") | (_constant("previous") & pl.col("bare").all()),
    )
    # A heading that has run into its first line says a word twice: 발송처리발송처리.
    pasted = terms.filter(
        "run_on", ~pl.col("asked"), pl.col("key").str.len_chars() > 5, ~pl.col("key").str.contains(_FORMAL)
    )["key"]
    stutters = pl.Series([key for key in pasted.to_list() if _STUTTER.search(key)], dtype=pl.String)
    terms = terms.filter("korean", ~pl.col("asked"), ~pl.col("phrase"), ~pl.col("key").str.contains(_FORMAL))

    # Taking a particle is the best evidence that a string is used as a noun.
    bare, english, odd, latin, guess, compound, lone, run_on = map(pl.col, [*signs.columns, "lone", "run_on"])
    fused = run_on & compound & (bare | (pl.col("key").str.len_chars() > MAX_LONE_COMPOUND))
    foreign = (english & (bare | run_on)) | (
        latin & bare & run_on & (lone | (pl.col("key").str.len_chars() > MAX_ACRONYM))
    )
    leftover = pl.col("key").str.to_uppercase().str.contains(_LEFTOVER)
    strays = terms.filter(foreign | leftover | (lone & (odd | (guess & (bare | run_on)) | fused)))
    # 출고지가 is 출고지 with a particle, if it never takes one itself and 출고지 is far commoner.
    inflected = terms.filter(bare, compound | guess, pl.col("key").str.contains(_PARTICLE))
    stems = spellings.select("uses", stem="key").join(inflected, left_on="stem", right_on=pl.col("key").str.head(-1))
    inflected = stems.filter(pl.col("uses").sum().over("key") >= FAR_COMMONER * pl.col("len"))
    return pl.concat([strays["key"], inflected["key"], stutters])
