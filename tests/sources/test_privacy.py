import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.sources.privacy import mask

RESIDENT = "9001011234567"


@given(st.sampled_from([16, 32, 40, 64]), st.sampled_from(["", "chunk:", "900101-", "문서 "]), st.data())
def test_a_digest_is_left_whole_wherever_its_digits_fall(length, before, data):
    rest = data.draw(st.text("abcdef", min_size=length - len(RESIDENT), max_size=length - len(RESIDENT)))
    at = data.draw(st.integers(0, len(rest)))
    text = f"{before}{rest[:at]}{RESIDENT}{rest[at:]}"
    assert mask(f"{text}#0 {RESIDENT}") == f"{text}#0 {'*' * len(RESIDENT)}"


def test_a_uuid_is_left_whole():
    assert mask(text := "abcd4111-1111-1111-1111-abcdefabcdef") == text


@pytest.mark.parametrize("text", ["4111111111111111", "a4111111111111111", f"jumin{RESIDENT}", f"id={RESIDENT}ab"])
def test_a_number_beside_letters_that_make_no_digest_is_masked(text):
    assert not any(map(str.isdigit, mask(text)))
