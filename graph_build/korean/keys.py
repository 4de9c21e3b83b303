"""One key for all the spellings of a term."""

import unicodedata

import polars as pl


def term_key(spelling: str) -> str:
    """Fold spacing, case and width: 대출 이자 is 대출이자, and ＡＲＳ is ars."""
    return "".join(unicodedata.normalize("NFKC", spelling).lower().split())


def number_strings(strings: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The distinct strings in order, and each string's row among them. Ranking would sort all the repeats too."""
    distinct = strings.drop_nulls().unique().sort()
    return distinct, strings.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)


def term_keys(spellings: pl.Series) -> pl.Series:
    """`term_key` of a whole column. Nearly every spelling is one word of Hangul, which is its own key."""
    others = spellings.filter(spellings.str.contains("[^가-힣0-9]")).unique()
    keys = pl.Series([term_key(spelling) for spelling in others.to_list()], dtype=pl.String)
    return spellings.replace(others, keys).alias("key")
