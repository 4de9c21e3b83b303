import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.quality.fragments import is_fragment


def fragments(words):
    words = pl.Series(words, dtype=pl.String)
    return words.filter(is_fragment(words)).to_list()


@pytest.mark.parametrize(
    "word",
    ["알려주세요", "방법에", "대해", "이자를", "있어요", "대출을", "앱에서", "됩니다", "되나요?", "ATM으로", "했다"],
)
def test_an_ending_that_no_noun_has_is_enough(word):
    assert fragments([word]) == [word]


def test_nouns_that_only_look_inflected_are_left_alone_even_beside_their_stems():
    nouns = "고양이 고양 전문가 전문 전문의 제주도 제주 결과 결 판매가 판매 새마을 가을 어린이 필요 사용기한 역할"
    assert fragments(nouns.split()) == []


def test_a_stem_with_two_particles_gives_both_away():
    assert fragments(["확인은", "확인이", "이자가", "이자를", "한도"]) == ["확인은", "확인이", "이자가", "이자를"]


def test_a_particle_must_agree_with_the_final_consonant():
    assert fragments(["전문가", "전문을", "전문이"]) == ["전문을", "전문이"]


def test_one_particle_that_leaks_everywhere_is_caught():
    nouns = ["대출", "예금", "적금", "연금", "보험", "통장", "은행", "원금", "잔액", "약정"]
    leaked = [noun + "이" for noun in nouns]
    assert fragments([*nouns, *leaked, "고양이"]) == leaked


def test_a_trade_full_of_nouns_with_one_suffix_is_left_alone():
    subjects = [name + "학" for name in ["경영", "경제", "물리", "철", "법", "심리", "사회", "통계", "간호", "건축"]]
    assert fragments([*subjects, *[subject + "과" for subject in subjects], "컵라면", "소믈리에"]) == []


@given(st.lists(st.text("대출이자가를은도A ", max_size=4), unique=True))
def test_the_order_of_the_words_does_not_matter(words):
    assert fragments(words) == fragments(words[::-1])[::-1]
