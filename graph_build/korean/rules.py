"""The morphological filter: which stretches of a word are terms, and why the word itself is none."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from graph_build.korean.lexicon import (
    AMOUNT_UNITS,
    FUNCTION_NOUNS,
    LEADING,
    PERIOD_UNITS,
    TRAILING,
    TRAILING_SUFFIXES,
    TYPE_PATTERNS,
)

# Longer runs of nouns are sentences that lost their spaces.
MAX_TERM_LENGTH = 25

# A guess holds a stretch that Kiwi does not know: a new name, or a slip of the keyboard.
NOUN_TYPES = ("noun", "name", "guess")

NOUNS = frozenset({"NNG", "NNP", "SL", "SH"})
# Kiwi splits 자료/열람/청구/권, 새/출발/기금 and 간편/결제. Inside one word, these tags belong to one name.
NOMINAL = NOUNS | {"XPN", "XSN", "XR", "MM", "NP", "SN", "NR", "NNB", "SO", "SP", "SW", "SF", "Z_SIOT"}
_CANNOT_END = frozenset({"XPN", "MM", "NP", "SO", "SP", "SW", "SF", "Z_SIOT"})
_CANNOT_BEGIN = frozenset({"XSN", "NNB", "SO", "SP", "SW", "SF", "Z_SIOT"})

_QUANTITY = re.compile(
    rf"(?P<amount>\d[\d,.]*(?:[십백천만억조]+[\d,]*)*(?:{'|'.join(AMOUNT_UNITS)}))"
    rf"|(?P<period>[1-9]\d{{0,2}}(?:{'|'.join(PERIOD_UNITS)}))(?!\d|기|차|대|자)"
    # Service lines and landlines only: a mobile number is a person's.
    r"|(?P<contact>(?:1[568]\d\d|0(?:2|[3-8]\d)-\d{3,4})-\d{4}(?![\d-])"
    r"|(?:[\w.-]+@)?(?:[a-z][a-z\d-]*\.)+(?:com|net|org|kr|io)(?![a-z.]))",
    re.ASCII | re.IGNORECASE,
)
_LATIN_NAME = re.compile(r"(?!O+$|X+$)[A-Za-z]+(?:[-&/][A-Za-z]+)?\d{0,3}|\d[A-Z]+")
_NUMBERED = re.compile(
    r"\d{3}|\d[.,:/-]|^\d+[^\d종급형]?$|^제\d+[^\d종]|\d[조항호점]|^\d+(?:[년월일시개회번건명장]|자리|차례|가지|세트|부|배)"
    # Stand-ins for a name: A사, OO은행.
    r"|^[ABC][^\W형급타A-Za-z\d]|^(?:OO|XX|00)|OOO"
)
# Kiwi takes a word that is misspelt, or spelt as it is spoken, for an unknown noun.
_INFLECTED = re.compile("(?:[를는]|[^마가고노]을|[건인한]가요|나요|니다|세요)$")
_CHANNEL = re.compile(TYPE_PATTERNS["channel"])
_TAKEN_APART = ("해지", "이자")
_GRADE = re.compile(r"\d[종급]")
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
    type: str  # one of NOUN_TYPES, stem (경제 in 경제적), amount, period or contact


class Reading(NamedTuple):
    """One analysis of a word. `rejection` says why the word as written is no term, and is None when it is one."""

    morphemes: Sequence[Morpheme]
    terms: Sequence[Term]
    rejection: Reason | None


def is_predicate_stem(following: Morpheme) -> bool:
    # 가능 in 가능한 and 공급 in 공급받는 are tagged as nouns, but name nothing.
    return following.tag in ("XSV", "XSA", "VV", "VA")


def _is_trailing(before: Morpheme, morpheme: Morpheme) -> bool:
    if morpheme.form == "분":
        return before.form.endswith(("자", "인", "객", "사", "원"))  # 사업자분 is polite, and 발급분 a portion
    if morpheme.tag == "SN":
        return len(morpheme.form) == 1  # 예시1 and 옵션2 are numbered, and 코로나19 is a name
    return morpheme.form in TRAILING or (morpheme.tag == "XSN" and morpheme.form in TRAILING_SUFFIXES)


def _trim(run: Sequence[Morpheme]) -> Sequence[Morpheme]:
    while run and (run[-1].tag in _CANNOT_END or (len(run) > 1 and _is_trailing(*run[-2:]))):
        run = run[:-1]
    while run and (run[0].tag in _CANNOT_BEGIN or (run[0].form in LEADING and len(run) > 1 and run[0].tag != "XPN")):
        run = run[1:]
    return run


def _head(run: Sequence[Morpheme]) -> int:
    """Where the last full noun starts, with its prefix: 상품미등록 is a kind of 미등록, and 미등록 no kind of 등록."""
    at = len(run) - 1
    while at and not (run[at].tag in NOUNS and len(run[at].form) > 1):
        at -= 1
    while at and len(run[at - 1].form) == 1 and (at == 1 or run[at - 1].tag in ("XPN", "MM")):
        at -= 1
    return run[at].start


def judge_spelling(text: str) -> Reason | None:
    """What speaks against a term, whatever its morphemes are."""
    # One syllable has too many meanings (차, 배, 말), unless it is a loan word with an entity type: 앱.
    if len(text) < 2 and not _CHANNEL.fullmatch(text):
        return Reason.SHORT
    if text in FUNCTION_NOUNS:
        return Reason.FUNCTION
    if _INFLECTED.search(text):
        return Reason.PARTICLE
    if len(text) > MAX_TERM_LENGTH:
        return Reason.LONG
    if not _LATIN_NAME.fullmatch(text) if text.isascii() else _NUMBERED.search(text):
        return Reason.NUMBER
    return None


def _judge(word: str, run: Sequence[Morpheme], following: Morpheme | None) -> Term | Reason:
    """Judge one run of nominal morphemes."""
    if word[run[0].start].isascii() and (quantity := _QUANTITY.match(word, run[0].start)):
        return Term(quantity.start(), quantity.end(), quantity.start(), str(quantity.lastgroup))
    if following and is_predicate_stem(following):
        # 중도해지하면 still names 중도해지, and 결제가능한 names 결제.
        if sum(morpheme.tag in NOUNS and len(morpheme.form) > 1 for morpheme in run) < 2:
            return Reason.PREDICATE
        if following.tag == "XSA":
            run = run[:-1]
    kept = _trim(run)
    tags = [morpheme.tag for morpheme in kept]
    if NOUNS.isdisjoint(tags) and not (tags and _GRADE.fullmatch(word, kept[0].start, kept[-1].end)):
        return Reason.NUMBER if "SN" in tags or "NR" in tags else Reason.FUNCTION
    start, end = kept[0].start, kept[-1].end
    if word[run[0].start : run[-1].end] in FUNCTION_NOUNS:
        return Reason.FUNCTION
    kind = "stem" if word[end : end + 1] == "적" else "name" if tags[-1] == "NNP" else "noun"
    return judge_spelling(word[start:end]) or Term(start, end, _head(kept), kind)


def _mend(word: str, morphemes: Sequence[Morpheme]) -> Sequence[Morpheme]:
    """Put together the nouns of two syllables that Kiwi takes apart."""
    # 해지는 is no sun that sets, and 이자는 no "this person".
    if word[:2] in _TAKEN_APART and word[2:] in ("는", "가", "도", "만", "란") and morphemes[0].end == 1:
        return [Morpheme(word[:2], "NNG", 0, 2), Morpheme(word[2:], "JKS" if word[2] == "가" else "JX", 2, 3)]
    # One syllable, 의 and a noun, written solid, are a compound: 이의신청 is no 이/의/신청.
    if (
        word[1:2] == "의"
        and len(morphemes) > 2
        and morphemes[1].tag == "JKG"
        and morphemes[2].tag in NOUNS
        and morphemes[0].tag != "NNB"
    ):
        return [Morpheme(word[:2], "NNG", 0, 2), *morphemes[2:]]
    return morphemes


def apply_rules(word: str, morphemes: Sequence[Morpheme]) -> Reading:
    morphemes = _mend(word, morphemes)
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
