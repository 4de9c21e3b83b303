"""The closed classes of Korean that Kiwi's tags do not set apart."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Written against a noun (등록불가, 해지여부), these qualify it and are no part of its name.
_QUALIFIERS = word_set(
    """
    경우 관련 해당 가능 불가 불가능 여부 유무 필요 불필요 때문 정도 자체 이상 이하 이내 이후 이외 미만 동안 도중
    직후 직전 없음 있음 요망 바로가기 참고 참조 예시 불문 당시 포함
    """
)

# Tagged as nouns, but they relate, point, count or hedge, and name nothing.
FUNCTION_NOUNS = _QUALIFIERS | word_set(
    """
    대부분 일부 전부 모두 각각 각종 기타 여러가지 이전 초과 전후 내외 사이 다음 아래 하기 상기 위쪽 아래쪽 오늘
    내일 어제 지금 현재 최근 요즘 이번 금번 지난번 향후 추후 차후 나중 처음 마지막 당초 그동안 이때 그때 오전
    오후 올해 작년 내년 금년 금일 매일 매주 매월 매년 평소 당장 먼저 우선 즉시 이제 그간 그후 그전 결국 원래
    본래 별도 기존 실제 최대 최소 최초 동일 특정 다수 소정 상당 일체 직접 동시 반면 대신 만약 만일 물론 역시
    가지 최대한 나머지 마찬가지 한참 한함 대한 이번달 이번주 지난달 지난주 매달 곳곳 안함 다음달 다음날 일종
    무조건 중요 자기 부탁 안녕 죄송 양해 말씀 여러분 귀하 저희 통상 가급적 이후부터 이래 이면 본건 무엇
    얼마 언제 어디 누구 하나 서로 스스로 대비 바람 아님 등등 며칠 여타 당해 일단 잘못 그중 그외 이중 가량
    필요시 가능시 참고차 다음해 지난해 모레 최소한 각자 개개인 아무것 그것 첫째 둘째 셋째 넷째 일부분
    """
)

# Nouns of any subject. They can end a longer term (결제 방법), but alone they would link everything to everything.
GENERIC_NOUNS = word_set(
    """
    방법 내용 사항 부분 관계 측면 이유 감사 중간 전체 자신 사실 상황 상태 대상 결과 정보 기준 문제 도움 사람
    생각 하단 상단 우측 좌측 왼쪽 오른쪽 일반 상세 주요 유의 확인 진행 이용 사용 제외 발생 존재 제공 완료 클릭
    """
)

# Bound nouns and suffixes that place or count the noun before them: 대출시, 해지후, 고객님들.
TRAILING = _QUALIFIERS | word_set(
    "들 님 쯤 씩 째 끼리 별 간 시 후 전 중 내 외 등 때 뿐 및 측 여 경 짜리 가량 네 쪽 적 건 속"
)
# As nouns these belong to the name (작품상), and as suffixes they do not (약관상).
TRAILING_SUFFIXES = word_set("상 당 하")

# These point at the noun that they precede.
LEADING = word_set("이 그 저 각 본 동 위 몇 약 모든 어떤 어느 무슨 다른 여러 이런 그런 해당 경우 및 등 관련 저희")

AMOUNT_UNITS = ("원", "달러", "%", "퍼센트", "포인트")
PERIOD_UNITS = ("영업일", "개월", "시간", "주일", "일", "주", "년", "분")

# Beside a noun, these place it or say what to do with it: 화면 하단, 버튼 클릭, 상품 기준.
NEVER_IN_PHRASES = word_set(
    "하단 상단 우측 좌측 왼쪽 오른쪽 클릭 제외 발생 존재 진행 중간 전체 사실 기준 부분 필수 on off"
)

# In brackets these say where or in what form, and abbreviate nothing: 신청서(PDF).
MEDIA = word_set("pc app web pdf jpg png gif csv xls xlsx hwp url faq ios qr cd dvd usb tv id ex sms lms mms fax")

# Korean compounds end in their head, so the ending shows the type. The first that fits an entity's key wins.
TYPE_PATTERNS = {
    "law": r"..[^방용산성불적위편수문입기]법|.법률|시행령|시행규칙|.조례|.약관|^[민상형헌]법",
    "document": (
        r"서류|증명원?|[등초사원]본|양식|서식|위임장|여권|명부|(?:신분|등록|면허|영수|허가|신고|자격|확인|수료|학생|권리|보험|인수)증"
        r"|(?:신청|증명|확인|계약|동의|신고|계산|명세|진단|청구|보증|내역|설명|견적|소견|통지|고지|약정|확약|서약)서"
        r"|(?:제안|성적|의뢰|요청|요구|소명|이력|추천|사유)서|확인원|[^인]증서|등록원부|(?:결정|판결|심판)문"
    ),
    "channel": r"영업점|창구|홈페이지|사이트|뱅킹|고객센터|콜센터|키오스크|자동화기기|^(?:atm|ars)|앱",
    "organisation": (
        r".은행|(?:한국.+|.(?:보험|금융|주택|도시|교통))공사|.공단|위원회|.협회|.재단|.조합|주식회사|법원|세무서"
        r"|(?:국세|관세|경찰|특허|검찰|^구|^시)청|(?:감독|소비자|결제|진흥|연구)원|대학교|우체국"
        r"|(?:노동|복지|안전|교통|교육|법무|환경|재정)부"
    ),
    "product": r".(?:대출|예금|적금|펀드|통장|보험|연금|신탁|리스|할부|요금제|솔루션|서비스|[용크불]카드)",
}
