import random

import pytest

from tests.product import FAQS


def test_exchanged_answers_are_found_and_the_rest_left_alone(build, sample):
    rows = sample.corpus.records.select("title", "text").rows()
    chosen = random.Random(0).sample(range(len(rows)), 20)
    source = dict(zip(chosen, reversed(chosen), strict=True))
    built = build([(title, rows[source.get(at, at)][1]) for at, (title, _) in enumerate(rows)])
    flagged = set(map(int, built.defects("title_mismatch")))
    assert len(flagged & set(chosen)) >= 16 and len(flagged - set(chosen)) <= 2


def test_the_sample_has_no_defect(sample):
    assert sample.graph.findings["defects"].is_empty()


@pytest.mark.parametrize(
    ("answer", "detail"),
    [
        (None, "a copy of"),
        ("김치찌개는 돼지고기와 묵은지, 두부, 대파, 고춧가루를 냄비에 넣고 끓입니다.", "no noun in common"),
    ],
)
def test_one_wrong_answer_is_found_without_a_partner(build, sample, answer, detail):
    rows = dict(sample.corpus.records.select("title", "text").rows())
    victim = "고정금리와 변동금리 중 무엇이 유리한가요?"
    rows[victim] = answer or rows["공동인증서와 금융인증서는 무엇이 다른가요?"]
    (found,) = build(rows.items()).defects("title_mismatch").values()
    assert victim in found and detail in found


def test_exchanged_answers_are_found_among_five(build):
    nouns = ["환율과 송금", "차량과 정비", "전세와 등기", "연금과 퇴직", "카드와 분실"]
    rows = [
        (f"{asked}은?", f"{told}입니다.") for asked, told in zip(nouns, [nouns[1], nouns[0], *nouns[2:]], strict=True)
    ]
    assert list(build(rows).defects("title_mismatch")) == ["000", "001"]


def test_an_answer_about_another_product_is_found(build):
    answer = "신용대출은 영업점에서 중도상환을 신청합니다."
    built = build([("오토리스의 중도상환은?", answer), ("신용대출의 중도상환은?", answer)])
    assert list(built.defects("title_mismatch")) == ["000"]
    assert "about 오토리스, and the answer about 신용대출" in built.defects("title_mismatch")["000"]


@pytest.mark.parametrize("size", [8, 30, 60, 85, 103])
def test_a_small_clean_faq_has_no_mismatch(build, size):
    assert build([(question, answer) for _, _, question, answer in FAQS[:size]]).defects("title_mismatch") == {}


def test_one_exchange_is_found_in_a_small_faq(build):
    rows = [[question, answer] for _, _, question, answer in FAQS[:60]]
    rows[20][1], rows[50][1] = rows[50][1], rows[20][1]
    assert {"020", "050"} <= build(rows).defects("title_mismatch").keys()


def test_duplicates_and_conflicts_are_told_apart(build):
    built = build(
        [
            ("한도는?", "1억 원입니다."),
            ("한도는", "1억원입니다"),
            ("금리는?", "1.5%입니다."),
            ("금리는?", "15%입니다."),
            ("만기는?", "1년", "예금"),
            ("만기는?", "3년", "적금"),
        ]
    )
    assert list(built.defects("duplicate")) == ["001"]
    assert list(built.defects("conflicting_answers")) == ["002", "003"]


def test_an_answer_of_only_marks_or_boilerplate_is_empty(build):
    footer = "도움이 되었나요?"
    rows = [("질문", f"{noun}입니다. {footer}") for noun in ("금리", "한도", "만기", "담보", "보증")]
    assert list(build([*rows, ("하나", footer), ("둘", "-")]).defects("empty_answer")) == ["005", "006"]


def test_personal_numbers_are_reported_and_never_repeated(build):
    built = build([("900101-1234567로 조회되나요?", "카드4111-1111-1111-1111은 고객900101-1234567의 것")])
    assert list(built.defects("personal_number")) == ["000"]
    shown = "".join(finding.write_csv() for finding in built.graph.findings.values()) + "".join(built.entities)
    assert "1234567" not in shown and "1111" not in shown


def test_an_id_that_is_a_digest_is_no_personal_number(build):
    assert build([("문의 번호는?", "문의 번호는 ab9001011234567c 꼴입니다.")]).defects("personal_number") == {}
