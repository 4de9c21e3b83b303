"""Tokens of the text that describes tools: identifiers, English prose and Korean prose. It needs no model."""

import re
from functools import lru_cache

from Stemmer import Stemmer

STOP_WORDS = frozenset(
    """a about also am an and any are as at be because been being but by can could did do does doing for from had has
    have having he her here him his how i if in into is it its itself just let may me might must my nor of on onto or
    our please s shall she should so some such t than that the their them then there these they this those through to
    too us very via was we were what when where whether which while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)

# Hangul, kana and Han: scripts in which particles and compounds are written without spaces.
_UNSPACED = "가-힣ぁ-ヿ一-鿿"
_RUNS = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(rf"[{_UNSPACED}]").match
# Between movie|Id, V1|Pod and HTTP|Server, but not inside IDs or URLs.
_HUMPS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z]s(?![a-z]))")
_CACHED = 1 << 17


def words(text: str) -> list[str]:
    """Lower-case words, with identifiers taken apart: `movieIDs` and `movie_ids` both give movie, ids."""
    return [part.lower() for run in _RUNS.findall(text) for part in _HUMPS.split(run)]


def tokenise(text: str) -> list[str]:
    """Stems without stop words, and pairs of Hangul syllables, in the order of the text."""
    return [token for run in _RUNS.findall(text) for token in _tokens(run)]


@lru_cache(_CACHED)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads, and making one costs less than a microsecond.
    return str(Stemmer("english", 0).stemWord(word))


@lru_cache(_CACHED)
def _tokens(run: str) -> tuple[str, ...]:
    if _IS_UNSPACED(run):
        return tuple(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
    parts = words(run)
    # The whole is kept too, since people type GitHub as github.
    whole = [run.lower()] if len(parts) > 1 else []
    return tuple(stem(word) for word in parts + whole if word not in STOP_WORDS)
