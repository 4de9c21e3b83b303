import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.search.identifiers import tokenise, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("movieIDs", ["movie", "ids"]),
        ("movie_ids", ["movie", "ids"]),
        ("HTTPServer", ["http", "server"]),
        ("GET /v1/pods/{podName}", ["get", "v1", "pods", "pod", "name"]),
        ("결제ID를", ["결제", "id", "를"]),
    ],
)
def test_identifiers_come_apart(text, expected):
    assert words(text) == expected


def test_inflections_meet_and_stop_words_go():
    assert tokenise("Searching for the movies") == tokenise("search_movie")


def test_a_name_with_capitals_inside_matches_its_plain_spelling():
    assert set(tokenise("github")) <= set(tokenise("GitHub"))


def test_a_korean_word_matches_with_a_particle_attached():
    assert tokenise("장바구니") == ["장바", "바구", "구니"]
    assert set(tokenise("장바구니")) <= set(tokenise("장바구니에서"))


@given(st.text(), st.text())
def test_texts_are_tokenised_word_by_word(first, second):
    assert tokenise(f"{first} {second}") == tokenise(first) + tokenise(second)
