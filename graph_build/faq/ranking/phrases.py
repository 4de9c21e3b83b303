"""Phrases in double quotes, which rank the documents that hold them first."""

import re

import numpy as np
import polars as pl

from graph_build.search.scores import Scores, best

MAX_PHRASES = 4
MAX_PHRASE_LENGTH = 200
# Only this many of the best documents are read for a phrase.
CANDIDATES = 2_000
# More than all other stages can add up to.
BONUS = 3.0

_QUOTED = re.compile(rf'["“”]([^"“”]{{1,{MAX_PHRASE_LENGTH}}})["“”]')


def phrase_patterns(question: str) -> list[str]:
    """Regular expressions, for Python and polars alike, that ignore case and spacing."""
    phrases = dict.fromkeys(filter(None, ("".join(phrase.split()) for phrase in _QUOTED.findall(question))))
    return ["(?i)" + r"\s*".join(map(pl.escape_regex, phrase)) for phrase in list(phrases)[:MAX_PHRASES]]


def phrase_bonus(patterns: list[str], documents: pl.DataFrame, lexical: Scores) -> Scores:
    # A phrase may have no indexed word, so documents that did not match are read too.
    rows = best(lexical + 1, CANDIDATES)
    holds = [pl.any_horizontal(pl.col("title", "text").str.contains(pattern)) for pattern in patterns]
    bonus = np.zeros(len(lexical))
    bonus[rows] = BONUS * documents[rows].select(pl.sum_horizontal(holds)).to_series().to_numpy()
    return bonus
