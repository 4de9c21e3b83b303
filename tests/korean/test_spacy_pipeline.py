import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from graph_build.korean.spacy_pipeline import load

TEXT = "새출발기금의  이자를 냈다.\n알려주세요"


@pytest.fixture(scope="module")
def nlp():
    return load()


def spans(doc):
    return {key: [(span.text, span.label_) for span in group] for key, group in doc.spans.items()}


def test_pipeline_marks_terms_and_rejections(nlp):
    doc = nlp(TEXT)
    assert [span.text for span in doc.spans["terms"]] == ["새출발기금", "이자"]
    assert ("알려주세요", "verb or adjective") in spans(doc)["rejected"]
    assert ("냈", "VV+EP", "내+었") in [(token.text, token.tag_, token.lemma_) for token in doc]


@given(st.text("대출이자를 냈다\n\t.(1a\u200b\u1103\u1162Ａ\xa0😀", max_size=20))
def test_tokens_keep_the_text(nlp, text):
    assert nlp(text).text == text


def test_pipeline_and_docs_survive_saving(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    expected = spans(nlp(TEXT))
    assert spans(spacy.load(tmp_path)(TEXT)) == expected
    assert spans(nlp(Doc(nlp.vocab).from_bytes(nlp.make_doc(TEXT).to_bytes()))) == expected
    assert type(pickle.loads(pickle.dumps(nlp.tokenizer))) is type(nlp.tokenizer)
