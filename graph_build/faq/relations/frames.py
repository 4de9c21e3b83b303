"""The case frames of the typed relations. Each looks at one part of a statement as its possible target."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from graph_build.faq.relations.clauses import Clause, clause_after, coordinated
from graph_build.faq.relations.statements import Part
from graph_build.faq.relations.subjects import OBJECT, TOPIC, Name, is_purpose, name_of, subject_before
from graph_build.korean.lexicon import word_set

_ABLE = r"가능(?:합니다|해요|하[며고니다오]|하지만|함)|수 ?(?:가 )?있(?!는|을|도록|었)"
_ASKED = r"세요|십시오|바랍니다|면 (?:됩니다|돼요|되[며고])"
_OBLIGED = r"야만? ?(?:합니다|해요|하[며고]|한다|함|됩니다|돼요)"
_AFFIRMED = r"(?:[합됩습]니다|[하되][며고]|해요|한다)$"
_DOING = re.compile(rf"{_ABLE}|{_ASKED}|{_OBLIGED}|^(?:신청|접수|처리|발급|조회)?{_AFFIRMED}")
_IN_TIME = re.compile(rf"(?!받|\S*이어야).*(?:{_ABLE}|{_ASKED}|{_OBLIGED})")
_ACTIONS = word_set(
    "신청 요청 요구 청구 접수 행사 진행 처리 완료 제출 납부 신고 확인 조회 등록 설정 변경 수정 발급 이용 직접 모두"
)
_COPULA = re.compile(r"입니다|이[며고다]|이에요|예요|임")


class Finding(NamedTuple):
    """`source` is None where only the question can supply it. `verb` may complete it: 청약을 철회."""

    source: Name | None
    targets: Sequence[Name]
    verb: str = ""


def _acted_on(parts: Sequence[Part], start: int, clause: Clause) -> Name | None:
    """The object of a clause, which may also stand before its target, or else the sentence's subject."""
    objects = [part for part in clause.arguments if part.nouns and part.tail in (*OBJECT, "등을", "등의")]
    for part in reversed(objects):
        # A short noun with no particle is half of the verb: 연동 신청해.
        if (part.tail or len(part.text) > 3) and (name := name_of(part)):
            return name
    if start and parts[start - 1].nouns and parts[start - 1].tail in ("을", "를"):
        return name_of(parts[start - 1])
    if any(len(part.nouns) > 1 or part.head not in _ACTIONS for part in objects):
        return ()
    return subject_before(parts, start)


_SCREENS = word_set("메뉴 화면 페이지 탭 경로")
_AT = re.compile(r"내?에서[만도]?|(?<=센터)로|[을를]?통(?:해|하여)서?[만도]?")
_GESTURE = re.compile("클릭|선택|입력|누르|눌러|체크|고르|참고|이동|접속|문의")


def _place(part: Part) -> Name:
    nouns = part.nouns[: -1 if part.head in _SCREENS else None]
    if nouns and nouns[-1].type == "menu path":
        return nouns[-1:]
    return name_of(part, without=_SCREENS, types=["channel"])


def _done_at(parts: Sequence[Part], at: int) -> Iterator[Finding]:
    visited = parts[at].tail in ("에", "을", "를", "") and at + 1 < len(parts)
    visited = visited and parts[at + 1].text in ("방문해", "방문하여", "방문하셔서", "방문해서")
    if (visited or _AT.fullmatch(parts[at].text, len(parts[at].text) - len(parts[at].tail))) and _place(parts[at]):
        clause = clause_after(parts, at + visited)
        gesture = _GESTURE.search("".join(part.text for part in clause.arguments) + clause.predicate)
        if _DOING.search(clause.predicate) and not gesture:
            start, places = coordinated(parts, at, _place)
            yield Finding(_acted_on(parts, start, clause), places, clause.verb)


_HANDED_IN = re.compile(
    rf"(?:필요|필수){_AFFIRMED}|필수(?:입니다|$)|필요함?$|있어야|냅니다|(?:가지고|갖고|지참하고|지참하여|지참하시고)$"
    rf"|(?:지참|제출|첨부|구비|준비|내|가져|챙겨|보내|올려).{{0,8}}(?:{_ASKED}|{_OBLIGED}|필요합니다)"
    rf"|(?:지참|제출|첨부){_AFFIRMED}"
)
_PAPERS = re.compile("(?:필요|구비|준비|제출)서류|준비물")
# These need the noun before them to name a document.
_KINDS_OF_PAPER = word_set("사본 원본 증명 등본 초본 신고증 등록증 허가증 확인증 증명서 확인서")
_HANDING_IN = word_set("지참 제출 첨부 구비 준비")


def _paper(part: Part) -> Name:
    # 사본 1부 is a 사본.
    nouns = part.nouns[: -1 if part.head[:1].isdigit() or part.head in _HANDING_IN else None]
    if not nouns or nouns[-1].type != "document" or nouns[-1].key.endswith(("서류", "양식", "서식")):
        return ()
    if nouns[-1].key in _KINDS_OF_PAPER:
        return nouns[-2:] if len(nouns) > 1 and nouns[-2].key else ()
    return nouns[-1:]


def _requires(parts: Sequence[Part], at: int) -> Iterator[Finding]:
    part = parts[at]
    if not part.nouns or (part.listed and not part.is_predicate and at + 1 < len(parts)):
        return
    start, papers = coordinated(parts, at, _paper)
    if not papers:
        return
    # 해지에 필요한 서류는 신분증입니다.
    heading = start - 1 + (start < at and bool(_PAPERS.search(parts[start].text)))
    if heading < 0 and _COPULA.fullmatch(part.tail):
        yield Finding(None, papers)
    elif heading >= 0 and (_COPULA.fullmatch(part.tail.removeprefix("등")) or (not part.tail and at + 1 == len(parts))):
        needed = heading > 0 and parts[heading - 1].text == "필요한" and parts[heading].head == "서류"
        if needed or _PAPERS.search(parts[heading].text):
            owner = name_of(
                parts[heading], without=frozenset({"필요서류", "구비서류", "준비서류", "제출서류", "준비물"})
            )
            if needed and heading > 1 and parts[heading - 2].tail == "에":
                owner = name_of(parts[heading - 2])
            yield Finding(owner or subject_before(parts, heading - needed), papers)
    elif part.tail.removeprefix("등") in (*OBJECT, "만"):
        arguments, predicate, verb = clause_after(parts, at)
        # The verb may be a noun of its own: 신분증 제출이 필요합니다.
        predicate = (part.head if part.head in _HANDING_IN else "" if predicate.startswith(verb) else verb) + predicate
        plain = all(other.tail not in OBJECT or not other.nouns or other.head in _ACTIONS for other in arguments)
        if plain and (_HANDED_IN.match(predicate) or (part.tail == "만" and predicate.startswith("있으면 됩"))):
            yield Finding(subject_before(parts, start), papers)


FEE = r"(?:(?<![완자무종만치재유동])료|(?<![준대장구소예정])비|요금|비용|수수료율|위약금|부담금)"
_FEE = re.compile(FEE + "$")
_RATE = re.compile(r"\w{0,3}당|[월연]|매[월달년]|연간|1[회건부]에?|한|[부건장]에")
_PER_USE = re.compile(r"(?:건당|[부건장]에)\d")
_CHARGED = re.compile(rf"(?:부과|청구|발생|과금|적용|차감|붙|받|부담|납부){_AFFIRMED}|[듭냅]니다|[붙들]고$|내야")


def _costs(parts: Sequence[Part], at: int) -> Iterator[Finding]:
    part = parts[at]
    if not part.nouns or part.nouns[-1].type != "amount":
        return
    price = [part.nouns[-1:]]
    lead = [noun for noun in part.nouns[:-1] if not _RATE.fullmatch(noun.text)]
    start = at
    while not lead and start and _RATE.fullmatch(parts[start - 1].text):
        start -= 1
    # 5천 원의 수수료가 붙습니다.
    inverted = part.tail == "의" and at + 1 < len(parts) and _FEE.search(parts[at + 1].head)
    arguments, predicate, _ = clause_after(parts, at + bool(inverted))
    charged = not arguments and _CHARGED.match(predicate)
    if inverted:
        if charged and not lead:
            yield Finding(name_of(parts[at + 1]) or subject_before(parts, start), price)
    elif _COPULA.fullmatch(part.tail) or (charged and part.tail in OBJECT):
        if not lead and start and parts[start - 1].tail in (*TOPIC, *OBJECT, "로", "으로"):
            start -= 1
            lead = parts[start].nouns
        if lead and _FEE.search(lead[-1].text):
            fee = name_of(Part(lead, "", "NNG"))
            if start and parts[start - 1].tail == "의" and len(lead) == 1:
                yield Finding(name_of(parts[start - 1]), price)
            # A total belongs to a worked example.
            elif "총" not in (lead[0].text, parts[start - 1].text):
                yield Finding(fee or subject_before(parts, start), price)
        elif predicate in ("듭니다", "부과됩니다") or (lead and _PER_USE.search(parts[at - 1].text + part.text)):
            yield Finding(subject_before(parts, at), price)
        elif not lead and not start:
            yield Finding(None, price)


_WITHIN = re.compile(r"(?:이내|내|안)에?[는만]?")
_LOOKING_BACK = re.compile("최근|직전|이전|지난|과거|최대|최소|평균|보통")
_LIMITS = frozenset({"기한", "기간"})


def _has_deadline(parts: Sequence[Part], at: int) -> Iterator[Finding]:
    part = parts[at]
    if (
        not part.nouns
        or part.nouns[-1].type != "period"
        or _LOOKING_BACK.search(parts[max(at - 1, 0)].text + part.text)
    ):
        return
    period = [part.nouns[-1:]]
    # The day from which the period runs is no subject: 상품을 받은 날부터.
    start = at
    if at and parts[at - 1].tail.endswith(("부터", "후")):
        start = next((n + 1 for n in range(at - 2, -1, -1) if parts[n].nouns and parts[n].tail in TOPIC), 0)
        start = max([start, *(n + 1 for n in range(start, at - 1) if is_purpose(parts, n) or parts[n].tag == "EC")])
    if _COPULA.fullmatch(part.tail.removeprefix("이내")):
        if (
            start
            and parts[start - 1].head.endswith(("기한", "기간")[: 1 + ("이내" in part.tail)])
            and parts[start - 1].tail in TOPIC
        ):
            yield Finding(name_of(parts[start - 1], without=_LIMITS) or subject_before(parts, start - 1), period)
        elif not start and part.tail.startswith("이내"):
            yield Finding(None, period)
    elif _WITHIN.fullmatch(part.tail):
        clause = clause_after(parts, at)
        if _IN_TIME.match(clause.predicate) and clause.verb not in ("확인", "조회", "사용", "이용", "설정", "반영"):
            yield Finding(_acted_on(parts, start, clause), period, clause.verb)


# What a service's own concepts are kinds of. After any other noun, 입니다 more likely gives a value or a verdict.
_GENERA = word_set("제도 서비스 기능 상품 권리 절차 방식 시스템 프로그램 솔루션 증서 도구 수단 비율 지표 정책 계약")
_MEANS = re.compile(r"(?:말|의미|뜻)(?:합니다|한다|하[며고]|해요|함)|가리킵니다")


def _defined_as(parts: Sequence[Part], at: int) -> Iterator[Finding]:
    part = parts[at]
    if not (at and part.nouns and part.nouns[-1].key and part.nouns[-1].type not in ("amount", "period", "contact")):
        return
    means = part.tail in ("을", "를") and at + 1 < len(parts) and _MEANS.fullmatch(parts[at + 1].text)
    if not (means or _COPULA.fullmatch(part.tail) or (part.listed and part.tail in ("로", "으로", "로서", "으로서"))):
        return
    before = parts[:at]
    if before[-1].listed or any(map(_has_had_its_say, before)):
        return
    marked = [n for n, other in enumerate(before) if other.nouns and other.tail in (*TOPIC, "란", "이란")]
    described = before[-1].tag == "ETM" or before[-1].tail == "의"
    genus = [part.nouns[-1:]]
    if not marked:
        if described and not part.listed and (means or part.head in _GENERA):
            yield Finding(None, genus)
        return
    term, previous = parts[marked[0]], parts[marked[0] - 1] if marked[0] else Part([], "", "MAG")
    if term.tail in TOPIC:
        # With 은 or 는, a modifier makes the sentence one about a particular case.
        opens = previous.head in ("이때", "여기") or not (previous.nouns or previous.is_predicate)
        classed = described and (part.head in _GENERA or term.head.endswith(part.head))
        if opens and len(marked) == 1 and (means or classed):
            yield Finding(_term(term), genus)
    elif previous.tail != "의":
        yield Finding(_term(term), genus)


def _has_had_its_say(part: Part) -> bool:
    """Whether a definition ends at this part, or another begins."""
    ends = part.tag == "EF" or part.text.endswith("며") or (part.listed and part.tail == "로")
    return ends or bool(_COPULA.fullmatch(part.tail)) or part.text in ("함은", "함을")


def _term(part: Part) -> Name:
    """Anything can be defined, people too, but only under its whole name."""
    return part.nouns if all(noun.key and noun.type != "menu path" for noun in part.nouns) else ()


class Frame(NamedTuple):
    """`target` and `cue` only choose the sentences worth reading: an entity type, and a word at or soon after it.

    An answer may leave the source to a question that matches `asked`.
    """

    find: Callable[[Sequence[Part], int], Iterator[Finding]]
    target: str
    cue: str
    asked: str


FRAMES = {
    "DONE_AT": Frame(
        _done_at, "menu path|channel", "에서[만도]?$|센터로$|^통[해하]|^방문", "어디|어떻게|언제|방법|려면|싶"
    ),
    "REQUIRES": Frame(
        _requires,
        "document",
        "필요|필수|지참|제출|첨부|구비|준비|입니다$|^(?:내|내야|내세요|내셔야|내시\\w+|냅니다|있어야|있으면|가지고|갖고|보내|올려)$|^가져|^챙겨",
        "서류|준비물|필요|어떻게|방법|려면|싶",
    ),
    "COSTS": Frame(_costs, "amount", "니다$|이[며고다]$|[에예]요$|^부과|^청구|^발생|^내야", FEE),
    "HAS_DEADLINE": Frame(_has_deadline, "period", "이내|(?:^|[일월년간주])[내안](?:에.?)?$|입니다$", "언제까지|기한"),
    "DEFINED_AS": Frame(_defined_as, "", f"란$|^{_MEANS.pattern}$|.(?:입니다|[에예]요)$", "란$|무엇|[뭔뭐]"),
}
