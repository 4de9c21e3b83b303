"""The audit in Korean. A build stores English, which is translated when shown, so older builds are too."""

import re
from functools import cache

# The suites say in English what each check means.
MEANINGS = {
    "documents": "문서 수. 빈 그래프는 아무것도 답하지 못합니다.",
    "rejected_row_share": "쓰지 못한 원본 행의 비율. 높으면 파일이 손상되었거나 열을 잘못 읽은 것입니다.",
    "stored_row_difference": "PostgreSQL에 저장된 행 수와 만든 그래프의 차이.",
    "plan_error": "PostgreSQL이 조회 쿼리의 행 수를 몇 배 적게 추정하는지. 통계가 낡으면 조회가 매우 느려집니다.",
    "duplicate_nodes": "다른 노드와 ID가 같은 노드.",
    "orphan_nodes": "문서가 아니면서 어떤 엣지와도 이어지지 않은 노드.",
    "dangling_edges": "없는 노드에서 시작하거나 끝나는 엣지.",
    "misplaced_edges": "종류를 알 수 없거나 잘못된 종류의 노드를 잇는 엣지.",
    "invalid_weights": "가중치가 0 초과 1 이하의 수가 아닌 엣지.",
    "equal_weight_share": "한 종류의 엣지 중 가중치가 같은 것의 최대 비율. 모두 같으면 이웃의 순위가 무의미합니다.",
    "document_loss": "서비스 중인 빌드보다 문서가 줄어든 비율. 원본이 잘렸거나 빠졌을 수 있습니다.",
    "document_turnover": "서비스 중인 문서 중 ID가 사라진 비율. 다른 파일을 읽었거나 질문이 많이 바뀌었을 수 있습니다.",
    "entity_loss": "서비스 중인 빌드보다 엔티티가 줄어든 비율. 문서에서 본문이 빠졌을 수 있습니다.",
    "model_failures": "LLM이 답하지 않은 요청. 그만큼 그래프에 빠진 내용이 있으며 다음 실행에서 다시 묻습니다.",
    "ranking_loss": "서비스 중인 빌드보다 정답 질문의 MRR이 우연의 범위를 넘어 떨어진 정도.",
    "graph_ranking_loss": "그래프가 정답 질문의 MRR을 우연의 범위를 넘어 낮춘 정도.",
    "golden_mrr": "정답 질문의 평균 역순위(MRR). 0.5이면 정답이 대개 두 번째에 나옵니다.",
    "golden_unanswerable": "정답이 어느 문서에도 없는 질문의 비율. 정답 질문 목록이 낡았을 수 있습니다.",
    "edge_density": "모든 출력·입력 쌍 중 엣지의 비율. 1~2%보다 훨씬 높으면 이름만 우연히 같은 것입니다.",
    "hub_parameters": "많은 API의 입력으로 이어지는 출력. 그 API가 대부분의 결과에 끼어듭니다.",
    "unproduced_input_share": "어느 API도 내주지 않는 필수 식별자의 비율. 서비스나 응답 스키마가 빠졌을 수 있습니다.",
    "requirement_cycles": "서로를 먼저 요구하는 API 묶음. 어떤 순서로 호출해도 만족할 수 없습니다.",
    "weak_edge_share": "FEEDS 엣지 중 약한 엣지의 비율. 불확실한 쌍을 검토하거나 파라미터 설명을 보태세요.",
    "unresolved_references": "대상이 없거나 URL 또는 원본 폴더 밖을 가리키는 참조. 그 뒤의 파라미터가 빠집니다.",
    "unknown_names": "의존 관계, 호출 순서, 판정에는 나오지만 컬렉션에는 없는 API와 입력.",
    "hub_skills": "라이브러리의 많은 스킬과 이어진 스킬. 무관한 작업의 묶음에도 끼어듭니다.",
    "defect_dangling_reference": "언급되지만 라이브러리에 없는 스킬. 폴더 이름이 바뀌었거나 빠졌을 수 있습니다.",
    "defect_cycle": "서로를 먼저 필요로 해서 순서를 정할 수 없는 스킬 묶음.",
    "defect_missing_description": "머리말에 설명이 없는 스킬. 에이전트는 설명을 보고 스킬을 고릅니다.",
    "chunks": "청크 수. 청크가 없으면 찾을 구절이 없습니다.",
    "entities": "엔티티 수. 엔티티가 없으면 FAQ가 서로 이어지지 않습니다.",
    "documents_without_chunks": "청크가 없어 본문이 유실된 문서.",
    "chunks_without_entities": "엔티티가 하나도 없는 청크의 비율. 글자가 깨졌거나 열을 잘못 읽었을 수 있습니다.",
    "hub_entity_share": "엔티티 중 허브의 비율. 허브는 확장에서 빠지므로 너무 많으면 따라갈 그래프가 남지 않습니다.",
    "hub_mention_share": "언급 중 허브로 가는 비율. FAQ에 같은 문구가 반복되고 있을 수 있습니다.",
    "fragment_rate": "‘이자를’처럼 조사나 어미로 끝나는 엔티티의 비율. 무관한 청크를 한데 묶습니다.",
    "defect_title_mismatch": "질문과 답변이 서로 다른 내용으로 보이는 FAQ.",
    "defect_duplicate": "다른 FAQ와 똑같은 FAQ.",
    "defect_conflicting_answers": "같은 질문에 다르게 답하는 FAQ.",
    "defect_empty_answer": "답변이 없는 FAQ.",
    "defect_personal_number": "주민등록번호 같은 개인 식별 번호가 들어 있는 것으로 보이는 FAQ.",
}

# What sources, builders and measurements say of an offender. It ends the text, after any place or id and a colon.
REMARKS = {
    # Rejected rows.
    "the answer is empty": "답변이 비어 있습니다",
    "it repeats another row": "다른 행과 똑같습니다",
    "it is longer than {} characters, the limit; split it": "한도인 {}자보다 깁니다. 여러 행으로 나누세요",
    'a quote in this row is not closed; write a quote inside a quoted cell as ""': (
        '따옴표가 닫히지 않았습니다. 따옴표로 감싼 칸 안의 따옴표는 ""로 적으세요'
    ),
    "it has {} cells and the header {}; quote cells that hold {}": (
        "칸이 {}개인데 머리글은 {}개입니다. {} 문자가 든 칸은 따옴표로 감싸세요"
    ),
    "it is not valid JSON ({})": "올바른 JSON이 아닙니다({})",
    "it is not an object": "객체가 아닙니다",
    "it has no name": "이름이 없습니다",
    "it is neither a path item nor a reference to one": "path item도, 그에 대한 참조도 아닙니다",
    "another operation of this file has the same name": "이 파일에 이름이 같은 API가 또 있습니다",
    "its path is not UTF-8. Rename the folder": "경로가 UTF-8이 아닙니다. 폴더 이름을 바꾸세요",
    "it has more than {} characters, the limit. Shorten it": "한도인 {}자보다 깁니다. 내용을 줄이세요",
    "it has neither a description nor any text": "설명도 본문도 없습니다",
    "its folder has no name. Move it into a folder named after the skill": (
        "폴더에 이름이 없습니다. 스킬 이름으로 된 폴더로 옮기세요"
    ),
    "its front matter has more than {} characters, the limit. Shorten it": "머리말이 한도인 {}자보다 깁니다. 줄이세요",
    "its front matter is nested more than {} levels deep, the limit. Flatten it": (
        "머리말의 중첩이 한도인 {}단계보다 깊습니다. 단계를 줄이세요"
    ),
    # Defects of an FAQ.
    "The question and the answer are those of {}.": "문서 {}의 질문·답변과 똑같습니다.",
    "{} gives another answer to the same question.": "같은 질문에 대한 문서 {}의 답변과 다릅니다.",
    "The answer has no words of its own.": "답변에 기호나 반복 문구만 있습니다.",
    "The question holds what looks like a resident registration or card number.": (
        "질문에 주민등록번호나 카드 번호로 보이는 숫자가 있습니다."
    ),
    "The answer holds what looks like a resident registration or card number.": (
        "답변에 주민등록번호나 카드 번호로 보이는 숫자가 있습니다."
    ),
    "The answer seems to have changed places with that of {}.": "문서 {}의 답변과 서로 뒤바뀐 것 같습니다.",
    "The answer is about something else than the question.": "답변이 질문과 다른 내용입니다.",
    "The answer is a copy of that of {}, and does not fit this question.": (
        "문서 {}의 답변을 복사한 것으로, 이 질문에는 맞지 않습니다."
    ),
    "The answer has no noun in common with the question.": "답변에 질문과 겹치는 명사가 없습니다.",
    "The question is about {}, and the answer about {}.": "질문은 {}, 답변은 {}에 관한 내용입니다.",
    # Defects of skills, and references of APIs.
    "there is no skill {}": "{} 스킬이 없습니다",
    "another folder is named {}, too": "이름이 {}인 폴더가 또 있습니다",
    "nearly the same text as {}": "{} 스킬과 내용이 거의 같습니다",
    "it leads back to itself": "자기 자신을 가리킵니다",
    "it is a URL, and nothing is fetched": "URL은 내려받지 않습니다",
    "it is outside the source folder": "원본 폴더 밖에 있습니다",
    "there is no such file": "그런 파일이 없습니다",
    "nothing stands there": "그 위치에 아무것도 없습니다",
    # Measurements.
    "{} stored, {} built": "저장 {}개, 생성 {}개",
    "{} rows estimated, {} found": "추정 {}행, 실제 {}행",
    "{} of {} edges weigh {}": "엣지 {1}개 중 {0}개의 가중치가 {2}입니다",
    "no query plan was checked": "확인한 쿼리 계획이 없습니다",
    "the live build's documents were not read": "서비스 중인 빌드의 문서를 읽지 못했습니다",
    "the measurement is missing": "측정값이 없습니다",
}
# The parts of a place, such as: faq.xlsx, sheet "대출", row 14 (as faq.xlsx, sheet "대출", row 3)
_PLACES = {
    r', sheet (?=")': ", 시트 ",
    r", (?:line|row) (\d+)\b": r", \1행",
    r", (?:part|item) (\d+)\b": r", \1번째 항목",
    r", tool (\d+)\b": r", \1번째 도구",
    r" \(as (?=.*, )": " (같은 내용: ",
    r"^documents(?=: \d+ → )": "문서",
    r"^entities(?=: \d+ → )": "엔티티",
}


def translate(text: str) -> str:
    """An offender, a reason, a detail or a place. What is not known, and quoted text, stay as they are."""
    for remark, korean in _patterns():
        if match := remark.fullmatch(text):
            head, *values = match.groups("")
            return _translate_place(head) + korean.format(*values)
    return _translate_place(text)


def _translate_place(text: str) -> str:
    place, mark, quoted = text.partition(': "')
    if place.startswith('"'):
        return text
    for english, korean in _PLACES.items():
        place = re.sub(english, korean, place)
    return place + mark + quoted


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile("(.*: )?" + re.escape(english).replace(r"\{\}", "(.{1,200}?)"), re.DOTALL), korean)
        for english, korean in REMARKS.items()
    ]
