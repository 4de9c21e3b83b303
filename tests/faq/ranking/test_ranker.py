import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.config import Collection
from graph_build.faq.kind import KIND
from graph_build.faq.ranking.index import Index, Weights
from graph_build.kind import Models

LIBRARY = [
    ("도서 대출 기간은 며칠인가요?", "2주입니다. 한 번 연장할 수 있습니다."),
    ("회원증을 분실했어요", "안내 창구에서 재발급합니다. 회원증 재발급에는 신분증이 필요합니다."),
    ("주차 요금은 얼마인가요?", "두 시간까지 무료입니다."),
    ("열람실 종류", "일반열람실과 노트북열람실, 어린이열람실이 있습니다. 열람실은 9시에 엽니다."),
    ("비밀번호 변경", "내 정보에서 합니다."),
    ("연락처 등록", "내 정보에서 합니다. 비밀번호를 묻습니다."),
]
COMPOUND = "도서 대출 기간 연장은 며칠까지 되나요? 그리고 주차는요 얼마죠?"


def ids(result):
    return [hit.id for hit in result.hits]


@pytest.fixture(scope="module")
def library(build):
    return build(LIBRARY)


def test_every_question_finds_its_own_faq_however_it_is_spaced(ranker):
    for key, title, _ in ranker.documents().rows():
        assert ids(ranker.search(title, 1)) == ids(ranker.search(title.replace(" ", ""), 1)) == [key]


def test_everyday_words_find_formal_ones(library, ranker_of):
    assert ids(ranker_of(library).search("비번 바꾸고 싶어", 1)) == ["004"]


def test_a_collections_synonyms_find_each_other(build, ranker_of, tmp_path):
    (tmp_path / "synonyms.txt").write_text("회원증, 책 카드\n", encoding="utf-8")
    built = build(LIBRARY, terms={"synonyms": str(tmp_path / "synonyms.txt")})
    assert ids(ranker_of(built).search("책 카드", 1)) == ["001"]


@pytest.mark.parametrize("phrase", ['"비밀번호를 묻"', "“비밀 번호를묻”"])
def test_a_quoted_phrase_ranks_first(library, ranker_of, phrase):
    ranker = ranker_of(library)
    assert ids(ranker.search(f"비밀번호 변경 {phrase[1:-1]}", 2)) == ["004", "005"]
    assert ids(ranker.search(f"비밀번호 변경 {phrase}", 2)) == ["005", "004"]


def test_a_long_document_is_one_hit_with_its_best_passage(build, ranker_of):
    text = " ".join(f"{at}층 서가에는 소설이 있습니다." for at in range(20)) + " 수유실은 옥상에 있습니다."
    ranker = ranker_of(build([("시설", text), *LIBRARY], chunking={"size": 80, "overlap": 10}))
    (hit,) = ranker.search("수유실", 5).hits
    assert "수유실은 옥상" in hit.text
    assert len(hit.text) <= 80
    assert "13층" in ranker.search('수유실 "13층"', 1).hits[0].text


def test_the_best_passage_is_not_a_chunk_of_boilerplate_alone(build, ranker_of):
    menu = "본문으로 바로 가기. 전체 메뉴를 여는 단추입니다. 글자 크기를 키우거나 줄일 수 있습니다.\n"
    rows = [(title, f"{menu}{text} 자세한 것은 {at}번 창구에서 답합니다.") for at, (title, text) in enumerate(LIBRARY)]
    ranker = ranker_of(build(rows, chunking={"size": 60, "overlap": 0}))
    assert "두 시간까지" in ranker.search("주차", 1).hits[0].text


@given(st.text('대출 이자는요카드ab1?,."“(\\[*😀İ\n', min_size=1, max_size=30), st.integers(1, 60))
def test_any_question_gets_distinct_ordered_hits_whatever_k_or_explain(ranker, question, k):
    hits, explained = ranker.search(question, k).hits, ranker.search(question, k + 5, explain=True)
    assert [(hit.id, hit.score) for hit in hits] == [(hit.id, hit.score) for hit in explained.hits[:k]]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert len(set(ids(explained))) == len(explained.hits)
    assert list(explained.stages) == ["lexical", "rerank", "graph", "parts"]
    assert 0 <= explained.confidence <= 1
    assert len(ranker.evidence(question, k).result.hits) <= k


@pytest.mark.parametrize("rows", [[("", "!!!")], [("가", "")], [("", "hello world")], [("하나요?", "네"), ("", "...")]])
def test_a_corpus_with_next_to_no_words_can_be_searched(build, ranker_of, rows):
    ranker = ranker_of(build(rows))
    assert ranker.search("고양이 사료", 3).hits == []
    assert ids(ranker.search(f'"{"".join(rows[0])}"', 1)) == ["000"]


def test_confidence_tells_an_answer_from_none(ranker):
    assert ranker.search("카드를 잃어버렸는데 정지하고 싶어요", 1).answerable
    assert not ranker.search("김치찌개 끓이는 방법을 알려주세요", 1).answerable


def test_a_number_that_a_document_has_is_answerable_and_bare_asking_is_not(build, ranker_of):
    ranker = ranker_of(build([*LIBRARY, ("연체료는 어떻게 하나요?", "1.2%의 연체료를 1234-5678로 보냅니다.")]))
    assert [ranker.search(asked, 1).answerable for asked in ("1234-5678", "1.2%", "어떻게 하나요?")] == [
        True,
        True,
        False,
    ]


def test_each_part_of_a_compound_question_is_answered(library, ranker_of):
    ranker = ranker_of(library)
    assert len(ranker.search(COMPOUND, 3).details["parts"]) == 2
    assert ids(ranker.evidence(COMPOUND, 2).result) == ["000", "002"]
    assert not ranker.search("회원증을 잃어버렸고 급한데 어떻게 하나요?", 3).details


def test_an_llm_splits_into_three_parts_at_most_and_its_failure_is_reported(library, ranker_of):
    reply = unicodedata.normalize("NFD", "1. 주차 요금\n\n- 회원증 분실\n대출 기간\n열람실 종류")
    result = ranker_of(library, Models(ask=lambda *_: reply)).search(COMPOUND, 3)
    assert (result.details["parts"], result.degraded) == (["주차 요금", "회원증 분실", "대출 기간"], [])
    failing = ranker_of(library, Models(ask=lambda *_: None))
    assert "LLM failed" in failing.search(COMPOUND, 3).degraded[0]
    assert len(failing.search(COMPOUND, 3).details["parts"]) == 2
    assert not failing.search("주차 요금", 3).degraded


@pytest.mark.parametrize("question", ["주차 한도랑 회원증 알려줘", "주차와 회원증 안내", "주차 및 회원증 안내"])
@pytest.mark.parametrize("opening", ["<think>\n둘을 묻는다\n</think>\n", "다음과 같습니다:\n"])
def test_an_llm_is_asked_about_joined_nouns_and_only_its_questions_count(library, ranker_of, question, opening):
    ranker = ranker_of(library, Models(ask=lambda *_: f"{opening}주차 요금\n회원증 분실"))
    assert ranker.search(question, 3).details["parts"] == ["주차 요금", "회원증 분실"]


def test_an_empty_reply_of_the_llm_is_a_failure(library, ranker_of):
    result = ranker_of(library, Models(ask=lambda *_: "")).search(COMPOUND, 3)
    assert (len(result.details["parts"]), len(result.degraded)) == (2, 1)


@pytest.mark.parametrize("question", ["대출 종류에는 뭐가 있나요?", "무슨 대출 있어?", "대출 다 알려줘"])
def test_evidence_lists_a_class_only_when_the_question_enumerates(ranker, question):
    (listed,) = [fact for fact in ranker.evidence(question, 3).facts if fact.kind == "IS_A"]
    assert "신용대출" in listed.text
    assert not [fact for fact in ranker.evidence("대출 이자는 언제 내나요?", 3).facts if fact.kind == "IS_A"]


def test_the_word_that_asks_for_a_list_is_not_listed(build, ranker_of):
    ranker = ranker_of(build([*LIBRARY, ("회원 안내", "회원종류와 좌석종류를 고릅니다. 종류는 많습니다.")]))
    assert [fact.text.split()[0] for fact in ranker.evidence("열람실 종류", 1).facts] == ["열람실"]


def test_evidence_adds_the_relation_sentences_that_its_passages_lack(build, ranker_of):
    sentence = "잔액증명서 발급에는 신분증이 필요합니다."
    ranker = ranker_of(build([("잔액증명서 발급 준비", "창구에 오세요."), ("방문 안내", sentence)]))
    evidence = ranker.evidence("잔액증명서 발급 준비", 1)
    assert evidence.text == f"[000] 잔액증명서 발급 준비\n창구에 오세요.\n\n- {sentence} [001]"
    assert not ranker.evidence("잔액증명서 발급에는 신분증이 필요한가요? 방문 안내", 1).facts


def test_a_weighted_entity_graph_adds_score_and_shows_its_path(sample):
    index = replace(Index.open(sample.graph.artefacts), weights=Weights(entities=0.2))
    hit = (
        KIND.open_ranker(index.artefacts(), sample.collection, Models())
        .search("마이너스 통장", 1, explain=True)
        .hits[0]
    )
    assert hit.stages["graph"].score > hit.stages["rerank"].score
    assert hit.path == ["마이너스통장", "MENTIONS", hit.title]


def test_threads_get_the_answers_of_a_single_thread(ranker):
    questions = [text[:40] for text in ranker.documents()["text"]]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda question: ranker.search(question, 5), questions))
    assert together == [ranker.search(question, 5) for question in questions]


def test_an_index_of_format_1_still_opens(build):
    # Made from LIBRARY. Never make it again: it stands for the builds that users have stored.
    stored = {"search": Path(__file__).with_name("index-1.zip").read_bytes()}
    ranker = KIND.open_ranker(stored, Collection(name="old"), Models())
    assert ids(ranker.search("회원증 잃어버렸어요", 1, explain=True)) == ["001"]
    assert "노트북열람실" in ranker.evidence("열람실 종류", 1).facts[0].text
