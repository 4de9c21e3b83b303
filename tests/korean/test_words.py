import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.korean.keys import term_key
from graph_build.korean.raw import align
from graph_build.korean.words import SENTENCE, split_words
from graph_build.sources.text import normalise

texts = st.text(st.sampled_from("가만a1.,%/-( )\n'😀漢ㆍ") | st.characters(), max_size=40)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("수수료(1,000원)는 2.5%입니다.", "수수료 1,000원 는 2.5%입니다"),
        ("A/S는 SMS/LMS로", "A/S는 SMS LMS로"),
        ("https://www.example.com/a?b=c에서", "www.example.com 에서"),
        ("조회 방법1. 로그인", "조회 방법 로그인"),
    ],
)
def test_marks_split_words_unless_they_belong_to_one(text, words):
    assert split_words([text]).spelling == words


def test_sentences_start_after_stops_but_not_after_numbers():
    words = split_words(["됩니다.다음은 1. 항목\n끝"])
    assert (words.gap & SENTENCE > 0).tolist() == [True, True, False, False, True]


@given(st.lists(texts, max_size=4))
def test_words_are_slices_of_their_text_and_do_not_depend_on_other_texts(batch):
    words = split_words(batch)
    slices = [batch[text][start:end] for text, start, end in zip(words.text, words.start, words.end, strict=True)]
    assert slices == words.spelling.split() == [word for text in batch for word in split_words([text]).spelling.split()]


@given(st.lists(st.sampled_from([1, 99, 100, 101, 200, 201]), max_size=4))
def test_overlong_words_are_cut_into_pieces_that_are_slices_too(lengths):
    text = ", ".join(("가나다" * length)[:length] for length in lengths)
    words = split_words([text])
    pieces = [text[start:end] for start, end in zip(words.start, words.end, strict=True)]
    assert words.spelling == " ".join(pieces)
    assert list(map(len, pieces)) == [min(length - at, 100) for length in lengths for at in range(0, length, 100)]


@given(st.text("대출\u1103\u1162\u11af\u200b\x00Ａ a", max_size=12))
def test_alignment_normalises_and_leads_back(raw):
    aligned = align(raw)
    assert aligned.text == normalise(raw)
    assert [normalise(raw[start:end]) for start, end in zip(*aligned[1:], strict=True)] == list(aligned.text)


def test_keys_fold_spacing_case_and_width():
    assert {term_key(spelling) for spelling in ("ARS 인증", "ars인증", "ＡＲＳ 인증")} == {"ars인증"}
