import re
import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.sources.privacy import PERSONAL_NUMBER, mask
from graph_build.sources.text import normalise, read_text


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (unicodedata.normalize("NFD", "대출 이자"), "대출 이자"),
        ("ＡＲＳ\u3000１５８８\xa0번", "ARS 1588 번"),
        ("대\u200b출\x00 이\ud800자\ufeff", "대출 이자"),
        ("가\r\n나\r다\u2028라", "가\n나\n다\n라"),
        ("\x1b[32m상담\x1b[0m 👩\u200d💻", "상담 👩\u200d💻"),
        ("① ㈜한빛 84㎡ ½ ㆍ", "① ㈜한빛 84㎡ ½ ㆍ"),
    ],
)
def test_normalise_keeps_meaning_and_drops_noise(written, meant):
    assert normalise(written) == meant


@given(st.text(st.characters() | st.sampled_from("\r\n\u200b\u1100\u1161\u11a8\u0301ｅ\ud800\0👩\u200d\ufe0f\x1b[m")))
def test_normalise_is_idempotent_and_storable(text):
    once = normalise(text)
    assert normalise(once) == once
    assert b"\0" not in once.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
def test_text_is_read_in_each_usual_encoding(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("똠방각하\r\n대출".encode(encoding))
    assert read_text(str(tmp_path / "a.txt")) == "똠방각하\n대출"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("번호는900101-1234567입니다", "번호는******-*******입니다"),
        ("9001011234567,9001012234567", "*************,*************"),
        ("카드 4111 1111 1111 1111", "카드 **** **** **** ****"),
        ("2021 2022 2023 2024", None),
        ("1588-5000, 010-1234-5678, 901301-1234567, 202412300309105880964", None),
    ],
)
def test_personal_numbers_are_found_alike_by_re_and_polars(text, masked):
    assert mask(text) == (masked or text)
    assert bool(re.search(PERSONAL_NUMBER, text)) == pl.Series([text]).str.contains(PERSONAL_NUMBER)[0] == bool(masked)
