"""What a statement or a question is about."""

import re
from collections.abc import Sequence

from graph_build.faq.relations.statements import Noun, Part
from graph_build.faq.terms.phrases import MAX_WORDS
from graph_build.korean.lexicon import GENERIC_NOUNS, NEVER_IN_PHRASES, word_set

Name = Sequence[Noun]

TOPIC = ("은", "는")
OBJECT = ("을", "를", "이", "가", "도", "")
# 해지 시, 해지에는, 해지를 위해, 해지하려면.
_PURPOSE = re.compile(r"시(?:에는?)?|에는|[을를]?위(?:해|하여)서?는?|(?:하|하시|받으|받으시)려면")
_PURPOSE_VERB = re.compile(r"\w+려면|\w+기 위(?:해|하여)서?는?|\w+ 때(?:에?는|에)?")
_PERSON = re.compile(
    r"(?:[^이일숫문투글계]자|님|고객|회원|직원|[^확할승그라자원날사포]인|사람|회사|업체|가족|자녀|[^부]분|은행)$"
)
# Alone, these only point at something that the text has named before.
VAGUE = GENERIC_NOUNS | word_set(
    """
    금액 내역 항목 서비스 기능 버튼 메뉴 화면 서류 자료 신청 등록 설정 조회 변경 수정 관리 처리 접수 선택 입력 안내 문의
    요청 업무 절차 단계 조건 기간 기한 영역 목록 현황 발급 제출 추가 삭제 적용 노출 비용 수수료 요금 날짜 사유 번호 의사
    준비서류 구비서류 필요서류 제출서류 실행 거래 사이트 작성 지급 로그인 업로드
    발송 통지 결정 이력
    """
)
# What a question asks for, after the thing that it asks about: 중도해지 방법.
_ASPECTS = word_set("방법 절차 서류 필요서류 구비서류 준비서류 준비물 기한 기간 신청방법 경로 안내")
_THINGS = ("", "document", "product")


def name_of(part: Part, *, without: frozenset[str] = frozenset(), types: Sequence[str] = _THINGS) -> Name:
    """The nouns of a part if together they name a thing or a procedure, and else none."""
    nouns = part.nouns[: -1 if part.head in without else None]
    # 해당 상품 is only a pointer, but 모든 중도해지 수수료 still names something.
    while len(nouns) > 1 and (not nouns[0].key or nouns[0].key in GENERIC_NOUNS):
        nouns = nouns[1:] if len("".join(noun.key for noun in nouns[1:])) > 2 else []
    if not 0 < len(nouns) <= MAX_WORDS or nouns[-1].type not in types or _PERSON.search(nouns[-1].key):
        return ()
    if any(not noun.key or noun.key in NEVER_IN_PHRASES or noun.key[0].isdigit() for noun in nouns):
        return ()
    return () if all(noun.key in VAGUE for noun in nouns) else nouns


def is_purpose(parts: Sequence[Part], at: int) -> bool:
    if parts[at].nouns and _PURPOSE.fullmatch(parts[at].tail):
        return True
    return any(_PURPOSE_VERB.fullmatch(" ".join(part.text for part in parts[at : at + size])) for size in (1, 2))


def purpose_of(parts: Sequence[Part], at: int) -> Name:
    """The 중도해지 of 중도해지 시, and the 오토리스 of 오토리스를 신청하려면."""
    name = name_of(parts[at]) if parts[at].head != "때" else ()
    if not name and at and parts[at].is_predicate and parts[at - 1].tail in ("을", "를", "에", ""):
        return name_of(parts[at - 1])
    return name


def subject_before(parts: Sequence[Part], end: int) -> Name | None:
    """The topic or purpose that governs `parts[end]`. None if the sentence leaves it to the question."""
    unsaid = True
    for at in range(end - 1, -1, -1):
        part = parts[at]
        if is_purpose(parts, at):
            return purpose_of(parts, at)
        if part.nouns and part.tail in TOPIC and part.head != "때":
            if not _PERSON.search(part.head):
                # In 할인 설정/해제는, the last item has left its name to the first.
                return (
                    () if at and parts[at - 1].nouns and parts[at - 1].listed and len(part.text) < 4 else name_of(part)
                )
            # What describes the person is no clause of its own: 소득이 없는 주부는.
            if unsaid and 0 < at <= MAX_WORDS and parts[at - 1].tag == "ETM":
                return None
        # A condition or a reason brings in a case of its own.
        if part.head == "경우" or (part.tag == "EC" and not part.text.endswith(("고", "지만", "라"))):
            return ()
        unsaid = unsaid and not part.is_predicate and part.tail not in ("을", "를", "이", "가")
    return None if unsaid else ()


def subject_of_question(parts: Sequence[Part]) -> Name:
    """The one thing that a question names, if it names only one."""
    names = []
    for at, part in enumerate(parts):
        # A bare noun that is not the last is a label, such as [대출].
        if part.nouns and (part.tail or at + 1 == len(parts) or parts[at + 1].is_predicate):
            marked = part.tail in (*TOPIC, *OBJECT, "에", "의", "란", "이란") or is_purpose(parts, at)
            if name := name_of(part, without=_ASPECTS):
                names.append(name if marked else ())
            elif part.tail in TOPIC and len(part.nouns) > 1 and part.head not in _ASPECTS:
                return ()
    return names[0] if len(names) == 1 else ()
