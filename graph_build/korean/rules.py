"""The morphological filter: which stretches of a word are terms, and why the word itself is none."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from graph_build.korean.lexicon import AMOUNT_UNITS, FUNCTION_NOUNS, LEADING, PERIOD_UNITS, TRAILING

# Longer runs of nouns are sentences that lost their spaces.
MAX_TERM_LENGTH = 25

NOUNS = frozenset({"NNG", "NNP", "SL", "SH"})
# Kiwi splits 자료/열람/청구/권, 새/출발/기금 and 간편/결제. Inside one word, these tags belong to one name.
NOMINAL = NOUNS | {"XPN", "XSN", "XR", "MM", "SN", "NR", "NNB", "SO", "SP", "SW", "SF", "Z_SIOT"}
_CANNOT_END = frozenset({"XPN", "MM", "SO", "SP", "SW", "SF", "Z_SIOT"})
_CANNOT_BEGIN = frozenset({"XSN", "NNB", "SO", "SP", "SW", "SF", "Z_SIOT"})

_QUANTITY = re.compile(
    rf"(?P<amount>\d[\d,.]*(?:[십백천만억조]+[\d,]*)*(?:{'|'.join(AMOUNT_UNITS)}))"
    rf"|(?P<period>[1-9]\d{{0,2}}(?:{'|'.join(PERIOD_UNITS)}))(?!\d|기|차|전화)"
    # Service lines and landlines only: a mobile number is a person's.
    r"|(?P<contact>(?:1[568]\d\d|0(?:2|[3-8]\d)-\d{3,4})-\d{4}(?![\d-])"
    r"|(?:[\w.-]+@)?(?:[a-z][a-z\d-]*\.)+(?:com|net|org|kr|io)(?![a-z.]))",
    re.ASCII | re.IGNORECASE,
)
_LATIN_NAME = re.compile(r"[A-Za-z]+(?:[-&/][A-Za-z]+)?\d{0,3}|\d[A-Z]+")
_NUMBERED = re.compile(r"\d{3}|\d[.,:/-]|^제?\d+[가-힣]?$|^제\d|\d[조항호]|^\d+[년월일시개회번건명장]")
_HANGUL = re.compile("[가-힣]")


class Reason(StrEnum):
    PARTICLE = "ends in a particle or suffix"
    PREDICATE = "verb or adjective"
    FUNCTION = "function word"
    SHORT = "single character"
    NUMBER = "number or code"
    LONG = "too long"


class Morpheme(NamedTuple):
    """Offsets index the word. Morphemes can overlap: 냈 is 내 and 었."""

    form: str
    tag: str
    start: int
    end: int


class Term(NamedTuple):
    """`head` is where the last noun of a compound starts: at 대출 in 주택담보대출."""

    start: int
    end: int
    head: int
    type: str  # noun, name, amount, period or contact


class Reading(NamedTuple):
    """One analysis of a word. `rejection` says why the word as written is no term, and is None when it is one."""

    morphemes: Sequence[Morpheme]
    terms: Sequence[Term]
    rejection: Reason | None


def is_predicate_stem(following: Morpheme) -> bool:
    # 가능 in 가능한 is tagged a noun, but names nothing.
    return following.tag in ("XSV", "XSA")


def _trim(run: Sequence[Morpheme]) -> Sequence[Morpheme]:
    while run and (run[-1].tag in _CANNOT_END or (run[-1].form in TRAILING and len(run) > 1)):
        run = run[:-1]
    while run and (run[0].tag in _CANNOT_BEGIN or (run[0].form in LEADING and len(run) > 1 and run[0].tag != "XPN")):
        run = run[1:]
    return run


def _judge(word: str, run: Sequence[Morpheme], following: Morpheme | None) -> Term | Reason:
    """Judge one run of nominal morphemes."""
    if quantity := _QUANTITY.match(word, run[0].start):
        return Term(quantity.start(), quantity.end(), quantity.start(), str(quantity.lastgroup))
    if following and is_predicate_stem(following):
        # 중도해지하면 still names 중도해지, and 결제가능한 names 결제.
        if sum(morpheme.tag in NOUNS and len(morpheme.form) > 1 for morpheme in run) < 2:
            return Reason.PREDICATE
        if following.tag == "XSA":
            run = run[:-1]
    run = _trim(run)
    nouns = [morpheme for morpheme in run if morpheme.tag in NOUNS]
    if not nouns:
        return Reason.NUMBER if run and run[0].tag in ("SN", "NR") else Reason.FUNCTION
    start, end = run[0].start, run[-1].end
    text = word[start:end]
    if len(text) < 2:
        return Reason.SHORT
    # 일반적 and 구체적 describe, whatever follows them.
    if text in FUNCTION_NOUNS or (run[-1].form == "적" and run[-1].tag == "XSN"):
        return Reason.FUNCTION
    if len(text) > MAX_TERM_LENGTH:
        return Reason.LONG
    if not _LATIN_NAME.fullmatch(text) if text.isascii() else _NUMBERED.search(text):
        return Reason.NUMBER
    return Term(start, end, nouns[-1].start, "name" if nouns[-1].tag == "NNP" else "noun")


def apply_rules(word: str, morphemes: Sequence[Morpheme]) -> Reading:
    terms: list[Term] = []
    reason = None
    first = 0
    for at, following in enumerate([*morphemes, None]):
        if following and following.tag in NOMINAL:
            continue
        if at > first:
            verdict = _judge(word, morphemes[first:at], following)
            if isinstance(verdict, Reason):
                reason = reason or verdict
            elif not terms or terms[-1].end <= verdict.start:
                terms.append(verdict)
        first = at + 1
    if terms:
        return Reading(morphemes, terms, None if terms[0].end - terms[0].start == len(word) else Reason.PARTICLE)
    if reason in (None, Reason.SHORT) and any(morpheme.tag[0] == "V" for morpheme in morphemes):
        reason = Reason.PREDICATE
    return Reading(morphemes, terms, reason or Reason.FUNCTION)


def read_foreign(word: str) -> Reading | None:
    """Words without Hangul have no morphology, so Kiwi need not see them."""
    if _HANGUL.search(word):
        return None
    return apply_rules(word, [Morpheme(word, "SL" if any(map(str.isalpha, word)) else "SN", 0, len(word))])
