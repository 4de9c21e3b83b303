import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.korean.extract import extract_terms
from graph_build.korean.reader import Reader

WHOLE = "자료열람청구권 위법계약해지권 새출발기금 오토리스 중도해지 대출만기 대출이자 고양이 전문가 제주도 이의신청"


@pytest.fixture(scope="module")
def terms():
    reader = Reader()
    return lambda text: [term for word in reader.read(text) for term in word.terms]


@pytest.mark.parametrize("term", WHOLE.split())
def test_compounds_stay_whole_alone_and_in_a_sentence(terms, term):
    assert terms(term) == terms(f"그 {term}에 대해 알려주세요") == terms(f"{term} 관련") == [term]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (WHOLE, WHOLE),
        ("이자를 확인은", "이자 확인"),
        ("알려주세요 대해 있어요 가능한", ""),
        ("판례을 건가요 마을", "마을"),
        ("경우 관련 해당 가능", ""),
        ("늦어질 수도 있어요", ""),
        ("수도 요금을 냅니다", "수도 요금"),
        ("고용보험 수급자격증이나 폐업사실증명원", "고용보험 수급자격증 폐업사실증명원"),
        ("고객님들께 해지시 등록불가", "고객 해지 등록"),
        ("중도해지하면 공급받은", "중도해지"),
        ("(IRP)이란 제3조 2024년 A사", "IRP"),
    ],
)
def test_only_names_of_things_are_terms(terms, text, expected):
    assert terms(text) == expected.split()


@given(st.text(st.sampled_from("대출이자를하는1a.%-) ㅋ漢") | st.characters(), max_size=30))
def test_any_text_gives_terms_that_are_part_of_it(terms, text):
    assert all(len(term) > 1 and term in text for term in terms(text))


def test_offsets_index_the_raw_line_and_rejections_have_reasons():
    decomposed = unicodedata.normalize("NFD", "대출이자")
    lines = ["이자를 알려주세요", "", f"\u200b그 {decomposed}를", "중도\u200b해지는 \ud800ＡＲＳ로"]
    first, blank, *others = extract_terms(lines)
    assert first == {
        "terms": [{"text": "이자", "start": 0, "end": 2}],
        "rejected": [
            {"text": "이자를", "reason": "ends in a particle or suffix"},
            {"text": "알려주세요", "reason": "verb or adjective"},
        ],
    }
    assert blank == {"terms": [], "rejected": []}
    found = [
        (term["text"], line[term["start"] : term["end"]])
        for line, row in zip(lines[2:], others, strict=True)
        for term in row["terms"]
    ]
    assert found == [("대출이자", decomposed), ("중도해지", "중도\u200b해지"), ("ARS", "ＡＲＳ")]
