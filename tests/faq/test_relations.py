import json

import pytest

from graph_build.faq.schema import TYPED_RELATIONS
from graph_build.kind import Models


def typed(built):
    return {(source, kind, target) for kind in TYPED_RELATIONS for source, target in built.edges(kind)}


def test_a_compound_is_a_kind_of_its_head_and_quotes_its_sentence(build):
    built = build([("대출은?", "안녕하세요. (주택담보대출이 있습니다.) 감사합니다.")])
    assert built.edges("IS_A") == {
        ("주택담보대출", "대출"): {"weight": 0.5, "sentence": "(주택담보대출이 있습니다.)", "chunk": "chunk:000#0"}
    }


@pytest.mark.parametrize(
    ("sentence", "source", "kind", "targets"),
    [
        ("중도해지 시 신분증과 통장사본이 필요합니다.", "중도해지", "REQUIRES", ["신분증", "통장사본"]),
        ("오토리스를 신청하려면 재직증명서를 제출해야 합니다.", "오토리스", "REQUIRES", ["재직증명서"]),
        ("명의변경에는 인감증명서가 필요합니다.", "명의변경", "REQUIRES", ["인감증명서"]),
        ("한도조회는 [대출 > 조회] 메뉴에서 할 수 있습니다.", "한도조회", "DONE_AT", ["대출 > 조회"]),
        ("자동이체 해지는 영업점에서 가능합니다.", "자동이체 해지", "DONE_AT", ["영업점"]),
        ("계좌 개설에 필요한 서류는 신분증과 재직증명서입니다.", "계좌 개설", "REQUIRES", ["신분증", "재직증명서"]),
        ("대출을 받으려면 소득금액증명원이 있어야 해요.", "대출", "REQUIRES", ["소득금액증명원"]),
        ("카드 재발급 시에는 반드시 신분증을 지참하셔야 합니다.", "카드 재발급", "REQUIRES", ["신분증"]),
        ("전세자금대출 신청 시 임대차계약서 제출이 필요합니다.", "전세자금대출 신청", "REQUIRES", ["임대차계약서"]),
        (
            "명의변경을 위해서는 위임장(원본), 통장 사본 등을 준비해 주세요.",
            "명의변경",
            "REQUIRES",
            ["위임장", "통장 사본"],
        ),
        ("주택담보대출을 신청할 때는 등기권리증을 내야 합니다.", "주택담보대출", "REQUIRES", ["등기권리증"]),
        ("중도해지는 신분증이 필요하고 위임장은 필요하지 않습니다.", "중도해지", "REQUIRES", ["신분증"]),
        ("상속예금 구비서류: 기본증명서, 가족관계증명서", "상속예금", "REQUIRES", ["기본증명서", "가족관계증명서"]),
        ("이체한도 변경은 앱 또는 영업점에서 하실 수 있어요.", "이체한도 변경", "DONE_AT", ["앱", "영업점"]),
        ("분실신고는 고객센터를 통해 접수하세요.", "분실신고", "DONE_AT", ["고객센터"]),
        ("분실신고는 고객센터로 하시면 됩니다.", "분실신고", "DONE_AT", ["고객센터"]),
        ("명의변경은 가까운 영업점에 방문하여 신청하시기 바랍니다.", "명의변경", "DONE_AT", ["영업점"]),
        ("중도해지는 앱에서는 안 되고 영업점에서만 가능합니다.", "중도해지", "DONE_AT", ["영업점"]),
        ("잔액증명서는 설정 > 증명서 메뉴에서 발급받을 수 있습니다.", "잔액증명서", "DONE_AT", ["설정 > 증명서"]),
        ("연회비는 1만 원입니다.", "연회비", "COSTS", ["1만 원"]),
        ("중도상환수수료는 1.2%예요.", "중도상환수수료", "COSTS", ["1.2%"]),
        ("해외송금의 수수료는 5,000원입니다.", "해외송금", "COSTS", ["5,000원"]),
        ("카드 재발급 시 2,000원의 수수료가 발생합니다.", "카드 재발급", "COSTS", ["2,000원"]),
        ("잔액증명서 발급에는 수수료 2천 원이 듭니다.", "잔액증명서 발급", "COSTS", ["2천 원"]),
        ("영업점 발급은 한 부에 2천 원입니다.", "영업점 발급", "COSTS", ["2천 원"]),
        ("반품은 상품을 받은 날부터 7일 이내에 신청해야 합니다.", "반품", "HAS_DEADLINE", ["7일"]),
        ("구매한 상품은 7일 안에 반품이 가능해요.", "반품", "HAS_DEADLINE", ["7일"]),
        ("청약철회는 계약 후 14일 이내에 가능합니다.", "청약철회", "HAS_DEADLINE", ["14일"]),
        ("이의신청 기한은 30일입니다.", "이의신청", "HAS_DEADLINE", ["30일"]),
        ("환불 신청 기간은 구매일로부터 7일 이내입니다.", "환불 신청", "HAS_DEADLINE", ["7일"]),
        ("오토리스는 차를 빌려 타는 상품입니다.", "오토리스", "DEFINED_AS", ["상품"]),
        ("거치기간이란 이자만 내는 기간입니다.", "거치기간", "DEFINED_AS", ["기간"]),
        ("중도상환은 만기 전에 대출금을 갚는 거래를 뜻합니다.", "중도상환", "DEFINED_AS", ["거래"]),
        ("리볼빙이란 대금의 일부를 다음 달로 넘기는 서비스예요.", "리볼빙", "DEFINED_AS", ["서비스"]),
        ("홈페이지에서 결제일을 변경할 수 있습니다.", "결제일", "DONE_AT", ["홈페이지"]),
        ("송금수수료는 건당 500원입니다.", "송금수수료", "COSTS", ["500원"]),
        ("재발급 수수료 3,000원이 부과됩니다.", "재발급 수수료", "COSTS", ["3,000원"]),
        ("14일 이내에 청약철회를 할 수 있습니다.", "청약철회", "HAS_DEADLINE", ["14일"]),
        ("이의신청은 통지일로부터 30일 이내에 해야 합니다.", "이의신청", "HAS_DEADLINE", ["30일"]),
        ("잔존가치란 만기에 남는 차량의 가격을 말합니다.", "잔존가치", "DEFINED_AS", ["가격"]),
    ],
)
def test_case_frames_give_typed_relations(build, sentence, source, kind, targets):
    built = build([("", sentence)])
    assert typed(built) == {(source, kind, target) for target in targets}
    assert {edge["sentence"] for edge in built.edges(kind).values()} == {sentence}


@pytest.mark.parametrize(
    "sentence",
    [
        "중도해지 시 신분증이 필요하지 않습니다.",
        "중도해지 시 신분증이 필요 없습니다.",
        "중도해지 시 신분증을 제출할 필요는 전혀 없습니다.",
        "중도해지 시 신분증이 필요한가요?",
        "한도조회는 영업점에서 불가능합니다.",
        "한도조회는 영업점에서 할 수 없습니다.",
        "재발급 수수료 3,000원이 부과되지 않습니다.",
        "14일 이내에 청약철회가 가능하지 않습니다.",
        "중도해지 시 신분증을 제출하지 않아도 됩니다.",
        "중도해지 시 신분증을 안 가져오셔도 됩니다.",
        "중도해지 시 신분증이 필요한 것은 아닙니다.",
        "중도해지 시 신분증 제출이 면제됩니다.",
        "중도해지 시 신분증이 필요하면 연락드립니다.",
        "한도조회는 영업점에서 하지 마세요.",
        "한도조회는 영업점에서 할 수 있지 않습니다.",
        "한도조회는 영업점에서 할 수 있나요?",
        "한도조회는 영업점에서 신청하기 어렵습니다.",
        "쿠폰은 홈페이지에서 등록한 카드에 적용됩니다.",
        "송금수수료는 500원이 아닙니다.",
        "송금수수료 500원이 면제됩니다.",
        "할인한도는 월 2만 원입니다.",
        "7일 이내에 반품할 수 없습니다.",
        "최근 3개월 이내에 대출을 신청해야 합니다.",
        "발급방법은 고객센터로 문의해 주세요.",
        "소정의 이자란 둘 가운데 적은 금액을 말합니다.",
        "오토리스는 차를 사는 상품이 아닙니다.",
        "잔존가치란 차량의 가격을 말하지 않습니다.",
    ],
)
def test_a_denial_or_a_question_gives_no_relation(build, sentence):
    assert typed(build([("", sentence)])) == set()


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("중도해지에 필요한 서류는?", "신분증이 필요합니다.", {("중도해지", "REQUIRES", "신분증")}),
        ("[예금] 한도조회는 어디서 하나요?", "홈페이지에서 가능합니다.", {("한도조회", "DONE_AT", "홈페이지")}),
        ("송금수수료는 얼마인가요?", "건당 500원입니다.", {("송금수수료", "COSTS", "500원")}),
        ("청약철회는 언제까지 되나요?", "14일 이내에 가능합니다.", {("청약철회", "HAS_DEADLINE", "14일")}),
        ("오토리스란?", "차를 빌려 타는 상품입니다.", {("오토리스", "DEFINED_AS", "상품")}),
        ("중도해지 서류는?", "소득이 없는 외국인은 여권을 내세요.", {("중도해지", "REQUIRES", "여권")}),
        ("중도해지 서류는?", "여권입니다.", {("중도해지", "REQUIRES", "여권")}),
        ("중도해지에 필요한 서류는?", "신분증은 필요 없습니다.", set()),
        ("대출한도는 얼마인가요?", "500만 원입니다.", set()),
        ("예금을 펀드로 어떻게 바꾸나요?", "홈페이지에서 가능합니다.", set()),
    ],
)
def test_an_answer_may_leave_its_subject_to_a_question_about_one_thing(build, question, answer, expected):
    assert typed(build([(question, answer)])) == expected


def test_a_model_adds_only_relations_that_the_chunk_supports(build):
    good, denied = "신분증만 있으면 계좌개설이 됩니다.", "계좌개설에 도장은 필요 없습니다."
    proposals = [
        ("계좌개설", "REQUIRES", "신분증", good),
        ("계좌개설이", "REQUIRES", "신분증", good),
        ("계좌개설", "LIKES", "신분증", good),
        ("계좌개설", "REQUIRES", "도장", good),
        ("계좌개설", "REQUIRES", "도장", denied),
        ("계좌개설", "REQUIRES", "도장", "계좌개설에 도장이 필요합니다."),
    ]
    items = [dict(zip(("source", "relation", "target", "span"), row, strict=True)) for row in proposals]
    reply = f"```json\n{json.dumps([*items, 7, {'source': 1}])}\n```"
    built = build([("", f"{good} {denied}")], models=Models(ask=lambda *_: reply))
    assert typed(built) == {("계좌개설", "REQUIRES", "신분증")}
    assert dict(built.graph.findings["model_relations"].rows())["relations proposed"] == 8


def test_a_failing_model_is_given_up_and_reported_and_sees_no_personal_number(build):
    seen = []
    built = build([("", "번호는 900101-1234567")] * 6, models=Models(ask=lambda _, text: seen.append(text)))
    assert seen == ["번호는 ******-*******"] * 3
    assert dict(built.graph.findings["model_relations"].rows())["chunks unanswered"] == 6
