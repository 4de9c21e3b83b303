"""Finds words that still carry a particle or a verb ending, from their spelling and from each other.

This shares no code and no model with the term filter, so that one fault cannot blind both. It errs towards
silence: it is meant to notice a broken extractor, not to find every fragment.
"""

import polars as pl

_SYLLABLES = [chr(code) for code in range(ord("가"), ord("힣") + 1)]
_FINALS = 28  # Unicode orders syllables by their final consonant, beginning with none


def _after(*finals: int) -> str:
    return "[" + "".join(syllable for final in finals for syllable in _SYLLABLES[final::_FINALS]) + "]"


_VOWEL, _RIEUL, _BIEUP, _PAST = _after(0), _after(8), _after(17), _after(20)
_CONSONANT = f"[가-힣--{_VOWEL}]"

# Endings that next to no noun has. Loanwords such as 소믈리에 are why 리에 is not one.
_CERTAIN = "|".join(
    [
        f".[를는]|.{_CONSONANT}을|.[^리 ]에",
        ".(?:에서|에게|으로|부터|까지|에도|에만|로서|로써|처럼|이란|이며|이라면|려면|으면)",
        f"{_BIEUP}(?:니다|니까|시오)|{_PAST}(?:다|고|으며|어|던|을|음)|[있없](?:나|지)|[없않같]은",
        "[세어아나까해데돼네]요|[인한는은]가요|.(?:하다|한다|된다|되다|하여|하면|되면|하며|되며|하고|되고|되어|하지|되지|해야|해서)",
        "^(?:대해|관해|관한|따라|따른|통해|위한|또는|그리고|그러나|하지만|어떻게|어떤|및|수)",
    ]
)

# Endings that nouns have too (고양이, 판매가, 제주도), each after the sound that its particle or suffix follows.
_POSSIBLE = "|".join(
    [
        f".{_CONSONANT}[이은을과]",
        f".{_VOWEL}[가와로]",
        f".{_RIEUL}로",
        ".[A-Za-z0-9][이가은을과와로]",
        "..[를는에의도만한할된될]",
    ]
)

# A few nouns look like another noun and a particle by chance. So many, all with one particle, do not.
_LEAK_SHARE, _LEAK_COUNT = 0.03, 10
# Except these, which also make nouns of nouns freely: 경영학과, 판매가, 만족도, 세종로, 전문의.
_NOUN_SUFFIXES = list("과가도로의")


def is_fragment(words: pl.Series) -> pl.Series:
    """For each of a graph's distinct entity labels, whether it is a fragment."""
    word = pl.col("word")
    possible, known, ending = pl.col("possible"), pl.col("known"), pl.col("ending")
    inflects = possible.sum().over("stem") > 1  # 이자가 beside 이자를
    leaks = (known.sum().over(ending) >= max(_LEAK_COUNT, _LEAK_SHARE * len(words))) & ~ending.is_in(_NOUN_SUFFIXES)
    return (
        words.to_frame("word")
        .with_columns(stem=word.str.head(-1), ending=word.str.tail(1), possible=word.str.contains(f"(?:{_POSSIBLE})$"))
        .with_columns(known=possible & pl.col("stem").is_in(words.implode()))
        .select(word.str.contains(f"(?:{_CERTAIN})[.?!,]*$") | (possible & inflects) | (known & leaks))
        .to_series()
    )
