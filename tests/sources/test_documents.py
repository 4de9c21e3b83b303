import unicodedata

import pytest

PAIRS = {"이자는 언제 내나요?": "매월 냅니다.\n1. 자동이체\n2. 창구", "만기 연장 방법": "앱에서 신청합니다."}
(Q1, A1), (Q2, A2) = PAIRS.items()
PROSE = "담당자는 신청을 받은 날부터 사흘 안에 처리한다. " * 40


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"고객 FAQ\n\nQ. {Q1}\nA. {A1}\n\nQ. {Q2}\nA. {A2}"),
        ("a.txt", f"질문\n{Q1}\n\n답변\n{A1}\n=======\n질문 \n{Q2}\n답변\n{A2}"),
        ("a.txt", f"[질문 1] {Q1}\n[답변] {A1}\n[질문 2] {Q2}\n[답변] {A2}"),
        ("a.txt", f"Q1 {Q1} A1: {A1}\nＱ２． {Q2}\n{A2}"),
        ("a.txt", f"문) {Q1}\n답) {A1}\n문) {Q2}\n답) {A2}"),
        ("a.txt", f"Q1. {Q1}\nQ2. {Q2}\n\nQ1. {Q1}\n{A1}\nQ2. {Q2}\n{A2}"),
        ("a.txt", f"목 차\nQ1. {Q1} ... 1\nQ2. {Q2} ... 2\nQ1. {Q1}\n{A1}\nQ2. {Q2}\n{A2}"),
        ("a.md", f"# 안내\n- **Q:** {Q1}\n- **A:** {A1}\n\n### Q2. {Q2}\n> {A2}"),
        ("a.md", f"# 안내\n## 1. {Q1}\n{A1}\n\n---\n## 2. {Q2}\n{A2}"),
        ("a.md", f"| 질문 | 답변 |\n|---|---|\n| {Q1} | {A1.replace(chr(10), '<br>')} |\n| {Q2} | {A2} |"),
    ],
)
def test_questions_and_answers_are_found_however_they_are_marked(pairs, name, content):
    assert pairs(name, content) == PAIRS


@pytest.mark.parametrize("answer", ["3.5%입니다.", "10:00부터", "100", "1,000원"])
@pytest.mark.parametrize("mark", ["A.", "A. ", "A1. ", "답변:"])
def test_a_number_that_opens_an_answer_is_not_part_of_the_mark(pairs, mark, answer):
    assert pairs("a.txt", f"Q.1월 금리는?\n{mark}{answer}") == {"1월 금리는?": answer}


def test_unmarked_questions_split_a_text(pairs):
    assert pairs("a.txt", f"1. {Q1}\n{A1}\n\n2. 어디서 하나요?\n{A2}") == {Q1: A1, "어디서 하나요?": A2}


def test_lines_that_only_resemble_marks_stay_in_the_answer(pairs):
    answer = "문의: 1588-0000\nQR 코드로 됩니다.\nA. 앱\nB. 창구\nA4 용지\nQ&A 게시판\n질문 게시판에 씁니다."
    assert pairs("a.txt", f"Q. {Q1}\n{answer}\nQ. {Q2}\n{A2}") == {Q1: answer, Q2: A2}


@pytest.mark.parametrize(
    ("name", "heading"), [("a.txt", "카테고리: {}"), ("a.md", "# FAQ\n## {}"), ("a.txt", "[{}]"), ("a.txt", "■ {}")]
)
def test_what_stands_above_questions_is_their_category(read, name, heading):
    text = (
        f"{heading.format('대출')}\nQ. {Q1}\nA. {A1}\n{heading.format('예금').removeprefix('# FAQ')}\nQ. {Q2}\nA. {A2}"
    )
    rows = read({name: text}).records.select("text", "category").rows()
    assert {text: category.strip("[]■ ") for text, category in rows} == {A1: "대출", A2: "예금"}


def test_a_question_without_an_answer_is_rejected(read):
    corpus = read({"a.txt": f"Q. {Q1}\nA.\nQ. {Q2}\nA. {A2}"})
    assert corpus.rejects.select("reason", "excerpt").rows() == [("the answer is empty", Q1)]


def test_a_file_for_each_faq_is_titled_by_its_name(read):
    files = {unicodedata.normalize("NFD", f"대출/{Q2}.txt"): A2, "1.md": f"---\ntitle: {Q1}\n---\n{A1}"}
    assert dict(read(files).records.select("title", "text").rows()) == PAIRS


def test_a_statute_is_split_by_article(read):
    text = """---
제목: 한빛법 시행령
---
# 한빛법 시행령
## 제1장 총칙 <개정 2020.1.1>
##### 제1조 (목적)
**①** 이 영은 절차를 정한다.
  1\\. 신청
제7조(신고)에 따른 신고는 제외한다.
##### 제7조의2 (사전(事前) 신고)
미리 신고한다.
##### 제8조
삭제 <2020.2.4>
## 부칙
부칙 <제1호,2020.1.1>
제1조(시행일) 공포한 날부터 시행한다.
"""
    assert sorted(read({"시행령.md": text}).records.drop("id").rows()) == [
        ("한빛법 시행령 부칙 <제1호,2020.1.1>", "제1조(시행일) 공포한 날부터 시행한다.", "한빛법 시행령"),
        (
            "한빛법 시행령 제1조 (목적)",
            "① 이 영은 절차를 정한다.\n1. 신청\n제7조(신고)에 따른 신고는 제외한다.",
            "한빛법 시행령 > 제1장 총칙",
        ),
        ("한빛법 시행령 제7조의2 (사전(事前) 신고)", "미리 신고한다.", "한빛법 시행령 > 제1장 총칙"),
        ("한빛법 시행령 제8조", "삭제 <2020.2.4>", "한빛법 시행령 > 제1장 총칙"),
    ]


def test_internal_rules_in_plain_text_are_named_by_their_first_line(pairs):
    text = "취업규칙\n2024. 1. 1.\n제 1 조 【목적】 근로조건을 정한다.\n제2조 적용 범위\n모든 직원에게 적용한다."
    assert pairs("rules_v3.txt", text) == {
        "취업규칙 제1조 (목적)": "근로조건을 정한다.",
        "취업규칙 제2조 (적용 범위)": "모든 직원에게 적용한다.",
    }


def test_an_faq_that_quotes_articles_is_split_by_question(pairs):
    answer = "제1조(목적) 절차를 정한다.\n제2조(정의) 뜻은 다음과 같다."
    assert pairs("a.txt", f"Q. {Q1}\nA. {answer}\nQ. {Q2}\nA. {A2}") == {Q1: answer, Q2: A2}


@pytest.mark.parametrize(("name", "top", "mark"), [("a.md", "# 편람\n", "## "), ("편람.txt", "", "")])
def test_a_long_document_is_split_by_its_headings(pairs, name, top, mark):
    steps = "1. 신청서\n2. 신분증\n"
    found = pairs(name, f"{top}{mark}Ⅰ. 접수\n{steps}{PROSE}\n{mark}Ⅱ. 심사\n{PROSE}")
    assert found == {"편람 Ⅰ. 접수": steps + PROSE.strip(), "편람 Ⅱ. 심사": PROSE.strip()}


def test_a_short_document_stays_whole(pairs):
    assert pairs("a.md", f"# {Q2}\n## 준비물\n신분증\n## 절차\n{A2}") == {Q2: f"준비물\n신분증\n절차\n{A2}"}
