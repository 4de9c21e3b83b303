"""Terms that are accidents of one passage, and no part of the corpus's vocabulary."""

import numpy as np
import polars as pl

from graph_build.faq.mentions import Mentions
from graph_build.faq.sequence import WordSequence
from graph_build.korean.lexicon import FUNCTION_NOUNS, TYPE_PATTERNS
from graph_build.korean.rules import NOUN_TYPES

# Text scraped from HTML often loses its line breaks, which shows where one sentence runs into the next.
_RUN_ON = r"[다요]\.[가-힣\d※■▶·*①-⑳-]"
_ENGLISH = r"^[A-Za-z][a-z]+\d*$"
_ODD = r"[a-z_\p{Han}]|.\d"
# These endings are evidence enough that a compound was meant.
_FORMAL = f"(?:{TYPE_PATTERNS['law']}|{TYPE_PATTERNS['document']})$"
# Beyond this many uses, a term is hardly one passage pasted again and again.
_MAX_COPIES = 30


def _is_several(key: str, known: frozenset[str]) -> bool:
    cuts = range(2, len(key) - 1)
    return any(key[:cut] in known and (key[cut:] in known or _is_several(key[cut:], known)) for cut in cuts)


def find_accidents(mentions: Mentions, sequence: WordSequence, documents: pl.DataFrame) -> pl.Series:
    """The keys of rare terms that no question uses and that look like accidents."""
    spellings = mentions.spellings.with_columns(uses=mentions.uses()).select(
        "key",
        "uses",
        rare=(pl.col("uses").sum().over("key") <= _MAX_COPIES) & pl.col("type").is_in(NOUN_TYPES),
        # An English word that takes a Korean particle is being used as a name.
        english=pl.col("text").str.contains(_ENGLISH) & (pl.col("tail") == ""),
        odd=pl.col("text").str.contains(_ODD) | ((pl.col("type") == "guess") & (pl.col("tail") == "")),
    )
    rows = mentions.rows.filter(spellings["rare"].gather(mentions.rows["spelling"]))
    places = sequence.words.select("document", "in_title")[rows["first"]]
    texts = documents.select(run_on=pl.col("text").str.contains(_RUN_ON), korean=pl.col("text").str.contains("[가-힣]"))
    uses = spellings.select("key", "english", "odd")[rows["spelling"]].with_columns(
        *texts[places["document"]],
        next=sequence.words["word"].to_numpy().take(rows["last"].to_numpy().astype(np.int64) + 1, mode="clip"),
        vouched=places["in_title"] | (rows["last"] > rows["first"]),
    )
    terms = uses.group_by("key").agg(
        pl.col("english", "odd", "run_on", "korean").all(),
        pl.col("vouched").any(),
        lone=pl.col("next").min() == pl.col("next").max(),
    )
    terms = terms.filter("korean", ~pl.col("vouched"), ~pl.col("key").str.contains(_FORMAL))
    strays = terms.filter(pl.col("english") | (pl.col("lone") & pl.col("odd")))["key"]
    suspects = terms.filter("lone", "run_on")["key"]
    known = FUNCTION_NOUNS.union(spellings.filter(pl.col("uses") > 0)["key"].unique().to_list())
    return pl.concat([strays, pl.Series("key", [key for key in suspects if _is_several(key, known)], pl.String)])
