"""The closed classes of Korean that Kiwi's tags do not set apart."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Tagged as nouns, but they relate, point, count or hedge, and name nothing.
FUNCTION_NOUNS = _words(
    """
    경우 관련 해당 가능 불가 불가능 여부 유무 필요 불필요 때문 정도 자체 대부분 일부 전부 모두 각각 각종 기타 여러가지
    이상 이하 이내 이전 이후 이외 미만 초과 직전 직후 전후 내외 사이 동안 도중 중간 다음 아래 하기 상기 위쪽 아래쪽
    오늘 내일 어제 지금 현재 당시 최근 요즘 이번 금번 지난번 향후 추후 차후 나중 처음 마지막 당초 그동안 이때 그때
    오전 오후 올해 작년 내년 금년 금일 매일 매주 매월 매년 평소 당장 먼저 우선 즉시 이제 그간 그후 그전 결국 원래 본래
    별도 기존 실제 최대 최소 최초 동일 특정 일정량 다수 소정 상당 일체 직접 동시 반면 대신 만약 만일 물론 역시 가지
    방법 내용 사항 부분 관계 측면 나머지 마찬가지 반대로 예시 참고 참조 부탁 감사 안녕 죄송 양해 말씀 여러분 귀하 저희
    무엇 얼마 언제 어디 누구 하나 서로 스스로 가급적 되도록 대비 이유 바로가기 요망 바람 없음 있음 아님 등등
    """
)

# These follow a noun to place or qualify it (대출시, 해지후, 등록불가), and are no part of its name.
TRAILING = _words(
    "들 님 쯤 씩 째 끼리 별 당 상 간 시 후 전 중 내 외 등 때 뿐 및 측 께 여 경 가량 짜리 마다 네 쪽"
) | _words(
    "경우 관련 해당 가능 불가 불가능 여부 유무 필요 불필요 때문 정도 자체 이상 이하 이내 이후 이외 미만 동안 도중 직후 직전"
)

# These point at the noun that they precede.
LEADING = _words(
    "이 그 저 각 본 동 위 타 몇 총 약 매 모든 어떤 어느 무슨 다른 여러 이런 그런 해당 경우 및 등 또는 관련"
)

AMOUNT_UNITS = ("원", "달러", "%", "퍼센트", "포인트")
PERIOD_UNITS = ("영업일", "개월", "시간", "주일", "일", "주", "년", "분")
