"""The words of asking, and the everyday words that written answers put more formally."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graph_build.korean.keys import term_key
from graph_build.korean.lexicon import word_set

# Stems that shape a question and say nothing of its subject. Answers seldom hold them, so they would look rare.
ASKING = word_set(
    """
    하 되 있 없 어떻 어떻게 어떠 어떤 어찌 무엇 뭐 무슨 어느 알리 궁금 설명 수 것 거 건가 좀 이 그 저 대하 위하 관하
    싶 같 보 주 나 등
    """
)

# What a question asks for. It may be of several types, or of none.
_TYPES = {
    "how": "어떻게|방법|[는을] ?법|려면|절차",
    "when": "언제|며칠|기간|기한|시기|몇 ?(?:시|일|년|개월)",
    "how much": "얼마|몇|금액|한도|비용",
    "where": "어디",
    "why": "왜|이유|사유",
    "what": "무엇|뭐|뭔|뜻|이란|의미",
    "who": "누[구가]",
    "whether": "가능|수 ?[있없]|[돼되]나|돼요",
    "trouble": "안 ?[돼되됩나떠보와]|않|못|없|불가|오류",
}
_TYPE_PATTERNS = [re.compile(pattern) for pattern in _TYPES.values()]

# A word before the colon also finds those after it. In an entry without one, each word finds the others.
# Verbs and adjectives are in their dictionary form.
_ALTERNATIVES = """
    바꾸다 바뀌다 고치다: 변경 수정 | 바꾸다: 교환 전환 | 고치다: 수리 | 없애다 지우다: 삭제 해지 | 끊다 깨다: 해지
    그만두다 관두다: 해지 퇴직 중도 | 무르다: 취소 철회 | 풀다 풀리다: 해제
    막다 막히다 잠그다 잠기다: 차단 제한 정지 | 멈추다: 중지 정지 | 끄다: 해제 | 켜다: 설정 | 만들다: 개설 발급 생성
    떼다: 발급 공제 | 뽑다: 출력 선발 | 뽑히다: 선정 | 내다: 납부 제출 | 물다 물어내다: 부담 배상 | 갚다: 상환 변제
    빌리다: 대출 대여 | 빚: 채무 대출 | 밀리다: 연체 체납 | 돌려받다 돌려주다: 환급 환불 반환
    보내다 부치다: 발송 송금 | 넣다: 입금 입력 납입 | 빼다 꺼내다: 출금 인출 제외 | 빠져나가다: 출금 인출
    옮기다: 이전 이동 | 넘기다 넘겨받다: 양도 | 물려받다: 상속 | 사다: 구입 구매 | 팔다: 판매 매도 | 시키다: 주문
    쓰다: 사용 이용 작성 | 적다: 입력 기재 | 고르다: 선택 | 찾다 알아보다: 조회 검색 | 올리다: 등록 인상
    내리다 깎다 낮추다: 인하 할인 | 늘리다: 연장 증액 | 줄이다: 감액 단축 | 미루다 늦추다: 연기 유예
    늦다 늦어지다: 지연 | 잃어버리다 잃다: 분실 | 잊다 잊어버리다 까먹다: 분실 재설정 | 훔치다 도둑맞다: 도난
    틀리다: 오류 | 잘못: 착오 오류 | 망가지다 부서지다 깨지다: 파손 고장 | 새다: 누수 유출 | 다치다: 부상 상해
    아프다: 질병 | 죽다 돌아가시다: 사망 | 낳다: 출산 | 망하다: 파산 폐업 | 잘리다 짤리다: 해고 실직 | 쉬다: 휴직 휴가
    일하다: 근로 근무 | 붙다: 합격 부과 | 떨어지다: 불합격 하락 | 끝나다: 종료 만료 | 넘다: 초과 | 모자라다: 부족
    지나다: 경과 | 걸리다: 소요 | 남다: 잔여 잔액 | 뜨다 보이다: 노출 표시 | 깔다: 설치 | 내려받다 다운: 다운로드
    들어가다: 접속 | 나누다 쪼개다: 분할 | 합치다: 합산 통합 | 맡기다: 위탁 예치 | 다르다: 차이 | 똑같다: 동일
    겹치다: 중복 | 가져가다 챙기다: 지참 | 도와주다 돕다: 지원 | 묻다 물어보다: 문의 | 다시: 재발급 재신청
    미리: 사전 | 일찍: 조기 중도 | 대신: 대리 | 한꺼번에: 일괄 | 알아서 저절로: 자동 | 꼭: 필수 | 몰래: 무단
    중간: 중도 | 처음: 최초 신규 | 따로: 별도 | 바로: 즉시 | 왜: 이유 사유 | 언제 며칠: 기간 | 얼마: 금액
    뜻: 의미 정의 | 돈: 금액 | 값: 가격 대금 | 공짜: 무료 | 세일: 할인 | 월급 봉급 연봉: 급여 임금
    알바: 아르바이트 근로자 | 사장: 사업주 대표자 | 손님: 고객 구매자 | 가게: 매장 | 장사 자영업 자영업자: 사업자
    물건: 상품 제품 | 가짜 짝퉁: 가품 위조 | 택배: 배송 | 집: 주택 | 집주인: 임대인 | 세입자: 임차인 | 땅: 토지
    차: 자동차 차량 | 이름: 성명 명의 | 나이: 연령 | 날짜: 일자 | 아이 애 아들 딸: 자녀 미성년자
    초등학생 중학생 고등학생: 미성년자 | 남편 아내 와이프 부인: 배우자 | 엄마 아빠 어머니 아버지: 부모
    허락: 동의 승인 | 폰: 휴대폰 휴대전화 모바일 | 비번: 비밀번호 | 컴퓨터: PC | 티비 텔레비전: TV | 프로 퍼센트: 비율
    에러 먹통: 오류 | 변경 수정 | 환불 환급 | 구입 구매 | 사용 이용 | 해지 해약 탈퇴 | 취소 철회 | 송금 이체
    출금 인출 | 계좌 통장 | 잔고 잔액 | 금리 이율 이자율 | 요금 비용 | 납부 납입 | 조건 요건 자격 | 기간 기한
    거절 거부 | 보상 배상 | 고장 하자 불량 | 이유 사유 | 휴대폰 핸드폰 휴대전화 스마트폰 | 비밀번호 암호 패스워드
    아이디 ID 계정 | 앱 어플 애플리케이션 | 메일 이메일 | 문자 SMS | 인터넷 온라인 | 홈페이지 사이트 누리집
    사진 이미지 | 해외 외국 국외 | 지점 영업점 | 전화번호 연락처 | 송장 운송장 | 급여 임금 보수 | 근로자 노동자 직원
    퇴사 퇴직 | 렌트 렌탈 대여 | 알림 통지 통보 | 서류 준비물 | 방법 절차
"""


def question_type(text: str) -> int:
    """A bit for each type."""
    return sum(1 << bit for bit, pattern in enumerate(_TYPE_PATTERNS) if pattern.search(text))


def question_types(texts: pl.Series) -> NDArray[np.uint16]:
    """`question_type` of a whole column."""
    held = np.array([texts.str.contains(pattern).to_numpy() for pattern in _TYPES.values()], np.uint16)
    return np.asarray((1 << np.arange(len(_TYPES))) @ held, np.uint16)


def alternatives(groups: Iterable[list[str]]) -> dict[str, list[str]]:
    """What else each word finds, by the entries above and by a collection's own groups of synonyms."""
    lines = [line.rpartition(":") for line in _ALTERNATIVES.replace("\n", "|").split("|")]
    pairs = [((before or after).split(), after.split()) for before, _, after in lines]
    found: dict[str, list[str]] = {}
    for words, others in [*pairs, *((group, group) for group in groups)]:
        for word in map(term_key, words):
            found.setdefault(word, []).extend(other for other in map(term_key, others) if other != word)
    return found
