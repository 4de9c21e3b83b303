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
        ("자동이체 해지는 영업점에서 가능합니다.", "자동이체", "DONE_AT", ["영업점"]),
        ("홈페이지에서 결제일을 변경할 수 있습니다.", "결제일", "DONE_AT", ["홈페이지"]),
        ("송금수수료는 건당 500원입니다.", "송금수수료", "COSTS", ["500원"]),
        ("재발급 수수료 3,000원이 부과됩니다.", "재발급", "COSTS", ["3,000원"]),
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
    ],
)
def test_a_denial_or_a_question_gives_no_relation(build, sentence):
    assert typed(build([("", sentence)])) == set()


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
