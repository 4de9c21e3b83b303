import polars as pl
import pytest

from graph_build.faq.ranking.references import find_articles, find_citations, find_named_questions

LAWS = {
    "법": "도서관 이용에 관한 법률",
    "영": "도서관 이용에 관한 법률 시행령",
    "규칙": "도서관 이용에 관한 법률 시행규칙",
}
LAWS |= {"타법": "열람법", "내규": "복무규정"}
ARTICLES = [f"{law} 제{number}" for law in LAWS for number in ("1조", "2조", "2조의2", "3조", "4조", "9조")]


@pytest.mark.parametrize(
    ("source", "text", "cited"),
    [
        ("법", "제9조(목적) 제2조에 따른 이용자", ["법 제2조"]),
        ("법", "제2조의2제1항 및 제3조를 준용한다.", ["법 제2조의2", "법 제3조"]),
        ("법", "제2조부터 제4조까지", ["법 제2조", "법 제2조의2", "법 제3조", "법 제4조"]),
        ("법", "「열람법」 제2조제1항, 제3조에 따른 자는 제4조를 지킨다.", ["타법 제2조", "타법 제3조", "법 제4조"]),
        ("법", "「열람법」 제2조에 따른 자로서 같은 법 제3조의 허가", ["타법 제2조", "타법 제3조"]),
        ("법", "「열람법」 제2조에 따른 자와 같은 조 제2항의 자", ["타법 제2조", "타법 제2조"]),
        ("법", "「상법」 제2조 또는 제3조, 민법 제4조와 같은 법 제1조", []),
        ("법", "부칙 제2조 및 제77조", []),
        ("법", "제2조와 같은 조건의 운영 제3조", ["법 제2조", "법 제3조"]),
        ("영", "법 제2조제1항과 이 영 제3조", ["법 제2조", "영 제3조"]),
        ("영", '「도서관 이용에 관한 법률」(이하 "법"이라 한다) 제3조', ["법 제3조"]),
        ("규칙", "영 제2조 및 법 제 3 조", ["영 제2조", "법 제3조"]),
        ("타법", "「도서관이용에 관한 법률」 제1조 및 같은 법 시행령 제2조", ["법 제1조", "영 제2조"]),
        ("내규", "이 규정 제2조와 법 제3조", ["내규 제2조"]),
        (None, "열람법 제2조에 따릅니다. 약관은 제3조를 보세요.", ["타법 제2조"]),
    ],
)
def test_a_citation_resolves_to_the_law_that_it_means(source, text, cited):
    names = [*ARTICLES, "질문"]
    titles = [f"{LAWS[law]} {number} (제목)" for law, number in map(str.split, ARTICLES)] + [
        "열람법 제9조 뜻이 뭔가요?"
    ]
    texts = [text if name == (f"{source} 제9조" if source else "질문") else "" for name in names]
    documents = pl.DataFrame({"title": titles, "text": texts, "category": None})
    found = find_citations(documents["text"], find_articles(documents))
    assert [names[row] for row in found["target"]] == cited


def test_a_hit_brings_the_article_that_it_cites_without_losing_its_place(build, ranker_of):
    rows = [(f"열람법 제{10 + at}조(연체료 {at})", f"연체료 납부 장소는 {at}층이다." + " 끝" * at) for at in range(12)]
    rows += [
        ("열람법 제30조(연체료 감면)", "제2조에 해당하는 사람은 연체료를 감면한다."),
        ("열람법 제2조(약자)", "노인, 아동"),
    ]
    built = build(rows)
    assert list(built.edges("REFERS_TO")) == [("열람법 제30조(연체료 감면)", "열람법 제2조(약자)")]
    ranker = ranker_of(built)
    hits = ranker.search("연체료 감면 대상", 5, explain=True).hits
    assert (hits[0].id, hits[4].id) == ("012", "013")
    assert hits[4].stages["rerank"].rank is None
    assert hits[4].path == ["열람법 제30조(연체료 감면)", "REFERS_TO", "열람법 제2조(약자)"]
    assert [hit.id for hit in ranker.evidence("연체료 감면 대상", 2).result.hits] == ["012", "013"]


def test_a_link_to_another_faq_is_an_edge_and_not_a_match(build, ranker_of):
    asked, longer = "회원증은 어떻게 재발급하나요?", "어린이 회원증은 어떻게 재발급하나요?"
    built = build(
        [(asked, "안내 창구에서 합니다."), (longer, "보호자와 오세요."), ("주차", f"무료입니다.\n{longer}\n끝")]
    )
    assert list(built.edges("REFERS_TO")) == [("주차", longer)]
    assert [hit.id for hit in ranker_of(built).search("어린이 회원증 재발급", 3).hits] == ["001", "000"]


def test_a_question_is_named_with_or_without_its_mark():
    texts = [
        "구청에 갑니다.",
        "'등록을 취소하려면 어떻게 하나요'를 보세요.",
        "관련 글\n등록을 취소하려면 어떻게 하나요?\n끝",
    ]
    documents = pl.DataFrame({"title": ["등록을 취소하려면 어떻게 하나요?", "폐업", "휴업"], "text": texts})
    assert find_named_questions(documents).select("source", "target", "alone").rows() == [(1, 0, False), (2, 0, True)]
