"""Terms that are accidents of one passage, and no part of the corpus's vocabulary."""

import numpy as np
import polars as pl

from graph_build.faq.mentions import Mentions
from graph_build.faq.sequence import WordSequence
from graph_build.korean.lexicon import TYPE_PATTERNS
from graph_build.korean.rules import NOUN_TYPES

# Text scraped from HTML often loses its line breaks, which shows where one sentence runs into the next.
_RUN_ON = r"[다요]\.[가-힣\d※■▶·*①-⑳-]"
_ENGLISH = r"^[A-Za-z][a-z]+\d*$"
_ODD = r"[a-z_\p{Han}]|.\d|^[A-Z]{2}$|[가-힣][A-Z]$"
_PARTICLE = "..[이가은의로란도만과와]$"
# These endings are evidence enough that a compound was meant.
_FORMAL = f"(?:{'|'.join(TYPE_PATTERNS[name] for name in ('law', 'document', 'product'))})$"
# Beyond this many uses, a term is hardly one passage pasted again and again.
MAX_COPIES = 30
MAX_LONE_COMPOUND = 8
FAR_COMMONER = 5


def _constant(column: str) -> pl.Expr:
    return pl.col(column).min() == pl.col(column).max()


def find_accidents(mentions: Mentions, sequence: WordSequence, documents: pl.DataFrame) -> pl.Series:
    """The keys of rare terms that no question uses and that look like accidents."""
    spellings = mentions.spellings.with_columns(uses=mentions.uses())
    rare = spellings.select((pl.col("uses").sum().over("key") <= MAX_COPIES) & pl.col("type").is_in(NOUN_TYPES))
    rows = mentions.rows.filter(rare.to_series().gather(mentions.rows["spelling"]))
    signs = spellings.select(
        bare=pl.col("tail") == "",
        english=pl.col("text").str.contains(_ENGLISH),
        odd=pl.col("text").str.contains(_ODD),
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
        vouched=places["in_title"] | (rows["last"] > rows["first"]),
    )
    terms = uses.group_by("key").agg(
        pl.col(*signs.columns, *texts.columns).all(),
        pl.col("vouched").any(),
        pl.len(),
        lone=_constant("next") | (_constant("previous") & pl.col("bare").all()),
    )
    terms = terms.filter("korean", ~pl.col("vouched"), ~pl.col("key").str.contains(_FORMAL))

    # Taking a particle is the best evidence that a string is used as a noun.
    bare, english, odd, guess, compound, lone, run_on = map(pl.col, [*signs.columns, "lone", "run_on"])
    fused = run_on & compound & (bare | (pl.col("key").str.len_chars() > MAX_LONE_COMPOUND))
    strays = terms.filter((english & bare) | (lone & (odd | (guess & (bare | run_on)) | fused)))
    # 출고지가 is 출고지 with a particle, if it never takes one itself and 출고지 is far commoner.
    inflected = terms.filter(bare, compound | guess, pl.col("key").str.contains(_PARTICLE))
    stems = spellings.select("uses", stem="key").join(inflected, left_on="stem", right_on=pl.col("key").str.head(-1))
    inflected = stems.filter(pl.col("uses").sum().over("key") >= FAR_COMMONER * pl.col("len"))
    return pl.concat([strays["key"], inflected["key"]])
