import subprocess
import sys

import pytest

from graph_build.config import Collection
from graph_build.config.faq import Terms
from graph_build.errors import InputError
from graph_build.faq.kind import KIND
from graph_build.faq.term_files import read_term_files
from graph_build.faq.terms.explain import explain_term
from graph_build.faq.text.sequence import resolve


def answers(*texts):
    return [("", text) for text in texts]


def term_files(folder, encoding="utf-8", **contents):
    for name, content in contents.items():
        (folder / name).write_text(content, encoding=encoding)
    return {name: str(folder / name) for name in contents}


def test_spacing_and_case_make_one_entity_under_its_commonest_spelling(build):
    entities = build(answers("대출 이자를 냅니다.", "대출 이자가 ARS로", "대출이자는 ars에서", "ARS는")).entities
    assert entities["대출 이자"]["id"] == "entity:대출이자"
    assert (entities["대출 이자"]["aliases"], entities["대출 이자"]["frequency"]) == (["대출이자"], 3)
    assert entities["ARS"]["aliases"] == ["ars"]


def test_merely_similar_terms_stay_apart(build):
    built = build(answers("가입과 미가입은 다릅니다.", "1종과 2종이 있습니다."))
    assert set(built.entities) == {"가입", "미가입", "1종", "2종"}
    assert not built.edges("IS_A")


def test_a_run_of_nouns_becomes_a_phrase_only_when_repeated_and_with_clean_edges(build):
    texts = ["근저당 해지는 쉽습니다", "이 경우 근저당 해지 불가", "상환 후 근저당 해지를 합니다", "서류 접수를 합니다"]
    assert {label for label in build(answers(*texts)).entities if " " in label} == {"근저당 해지"}


@pytest.mark.parametrize("boundary", ["\n", ", ", " / ", "  ", " · ", " > ", "\t"])
def test_no_phrase_crosses_a_list_or_menu_boundary(build, boundary):
    texts = [f"{before} 근저당{boundary}해지{after}" for before, after in (("그", "는"), ("이", "를"), ("또", "가"))]
    assert set(build(answers(*texts)).entities) == {"근저당", "해지"}


@pytest.mark.parametrize(
    ("definition", "use", "key"),
    [
        ("개인형 퇴직연금(IRP)에 가입합니다.", "IRP", "개인형퇴직연금"),
        ("IRP(개인형 퇴직연금)에 가입합니다. 개인형 퇴직연금은 좋습니다.", "IRP", "개인형퇴직연금"),
        ("ELF(만기매칭형 펀드)에 가입합니다.", "ELF", "elf"),
        ("ROAS(마지막클릭 기준)와 ROAS(Return On Ad Spend)는 마지막클릭 기준을 씁니다.", "ROAS", "roas"),
        ("상품정보 검색품질(SEO)을 봅니다. " * 4 + "검색(SEO)에 좋습니다. " + "SEO를 합니다.", "SEO", "seo"),
        ("제휴 현금자동입출금기(ATM)에서 찾습니다.", "ATM", "현금자동입출금기"),
        ("한빛은행 자동화기기(ATM)에서 찾습니다.", "ATM", "자동화기기"),
        ('한빛캐피탈(이하 "회사")이 정합니다.', "회사", "한빛캐피탈"),
        ("「할부거래에 관한 법률」(이하 ‘할부거래법’이라 함)을 따릅니다.", "할부거래법", "할부거래에관한법률"),
        ("대출신청서(PDF)를 냅니다.", "PDF", "pdf"),
        ("보안매체(OTP)와 추가인증수단(OTP)을 씁니다.", "OTP", "otp"),
    ],
)
def test_a_short_form_joins_the_long_form_that_the_text_defines(build, definition, use, key):
    entities = build(answers(definition, f"{use}도 있습니다.")).nodes("Entity")
    assert [node["id"] for node in entities if use in (node["label"], *node["aliases"])] == [f"entity:{key}"]


def test_a_name_that_kiwi_cuts_is_learnt_from_its_particles(build):
    assert "톡톡상담" not in build(answers("톡톡상담을 엽니다")).entities
    entities = build(answers("톡톡상담을 엽니다", "톡톡상담에서 묻습니다", "톡톡상담의 장점", "톡톡상담")).entities
    assert entities["톡톡상담"]["frequency"] == 4 and "상담" not in entities


def test_types_follow_from_the_text(build):
    text = (
        "금융감독원과 주택담보대출, 인감증명서, 예금자보호법. [조회>계좌 관리] 메뉴나 영업점에서 "
        "1,000원을 30일 안에. 4월 2일에 1588-1234 또는 010-1234-5678"
    )
    assert {label: node["type"] for label, node in build(answers(text)).entities.items() if node["type"]} == {
        "금융감독원": "organisation",
        "주택담보대출": "product",
        "인감증명서": "document",
        "예금자보호법": "law",
        "조회 > 계좌 관리": "menu path",
        "영업점": "channel",
        "1,000원": "amount",
        "30일": "period",
        "1588-1234": "contact",
    }


def test_a_sum_is_one_entity_however_it_is_spaced(build):
    entities = build(answers("1억 5천만 원까지", "1억 5천만원을", "1억5천만원은 3 원칙")).nodes("Entity")
    assert [(node["id"], node["frequency"]) for node in entities if node["type"]] == [("entity:1억5천만원", 3)]


def test_boilerplate_yields_no_entity_and_stays_in_the_text(build):
    nouns = ["금리", "한도", "만기", "담보", "보증", "연체"]
    built = build(answers(*(f"{noun}입니다.\n위 도움말이 도움이 되었나요?" for noun in nouns)))
    assert set(built.entities) == set(nouns)
    assert all(chunk["text"].endswith("되었나요?") for chunk in built.nodes("Chunk"))
    assert resolve(built.tables, built.analysis).words["boilerplate"].to_list() == [False, *[True] * 4] * 6


def test_copies_of_one_answer_are_not_boilerplate(build):
    assert "신분증" in build(answers(*["신분증을 가져오세요."] * 8)).entities


def test_words_joined_by_a_lost_line_break_are_no_entity(build):
    assert "배송구매자" not in build(answers("구매자의 배송입니다.다음은 배송구매자 몫")).entities
    assert "배송구매자" in build(answers("구매자의 배송입니다. 다음은 배송구매자 몫")).entities


@pytest.mark.parametrize("scrap", ["발송처리발송처리", "20글자", "가능매출규모", "방법고객은", "row를", "BRONZE"])
def test_the_scraps_of_a_table_are_no_entity(build, scrap):
    assert set(build(answers(f"배송입니다.아래 {scrap} 봅니다.")).entities) == {"배송"}


@pytest.mark.parametrize(
    ("text", "entity"), [("해지는 쉽습니다", "해지"), ("이자는?", "이자"), ("사업자분께", "사업자"), ("앱에서", "앱")]
)
def test_short_nouns_are_found_and_honorifics_cut(build, text, entity):
    assert set(build(answers(text)).entities) == {entity}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949"])
def test_dictionary_synonyms_and_stop_terms_apply(build, tmp_path, encoding):
    files = term_files(
        tmp_path,
        encoding,
        dictionary="# 상품\r\n다모아,product\r\n\r\n청년 우대 금리\r\n",
        synonyms="휴대폰, 핸드폰\n",
        stop_terms="고객\n",
    )
    rows = answers("다모아는 고객의 핸드폰과 휴대폰에 청년 우대 금리를 줍니다.")
    built = build(rows, terms=files)
    assert built.entities["다모아"]["type"] == "product"
    assert {"청년 우대 금리"} == {"청년 우대 금리", "고객"} & set(built.entities)
    assert [node["frequency"] for node in built.nodes("Entity") if node["id"] == "entity:휴대폰"] == [2]
    assert KIND.analyser.version(built.tables) != KIND.analyser.version(build(rows).tables)


def test_spacy_patterns_make_typed_entities(build, tmp_path):
    patterns = (
        '{"label": "plan", "pattern": [{"TEXT": {"REGEX": "^플랜"}}, {"POS": "NOUN"}]}\n'
        '{"label": "product", "pattern": "꿈을 담는 통장"}\n'
    )
    built = build([("꿈을 담는 통장은?", "플랜 골드를 고릅니다.")], terms=term_files(tmp_path, patterns=patterns))
    assert {label: node["type"] for label, node in built.entities.items()} == {
        "꿈을 담는 통장": "product",
        "플랜 골드": "plan",
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("patterns", "#\n{not json"),
        ("patterns", '\n{"pattern": "대출"}'),
        ("patterns", '\n{"label": "a", "pattern": [{"NO_SUCH": 1}]}'),
        ("patterns", '\n{"label": "a", "pattern": [{"DEP": "nsubj"}]}'),
        ("patterns", '\n{"label": "a", "pattern": [{"TEXT": {"REGEX": "("}}]}'),
        ("patterns", '\n{"label": "a", "pattern": [{"_": {"unknown": 1}}]}'),
        ("synonyms", "가격, 값\n요금"),
        ("synonyms", "가격, 값\n요금, 값"),
        ("dictionary", "대출\n대출, 예금, 적금"),
    ],
)
def test_a_bad_line_is_named(tmp_path, name, content):
    with pytest.raises(InputError, match=f"{name}, line 2: "):
        read_term_files(Terms(**term_files(tmp_path, **{name: content})))


def test_spacy_and_kiwi_are_not_imported_until_needed():
    code = "import sys, graph_build.faq.kind; sys.exit('spacy' in sys.modules or 'kiwipiepy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("term", "entity", "reason"),
    [
        ("대출 이자", "entity:대출이자", "a term of the collection"),
        ("핸드폰", "entity:휴대폰", "another name"),
        ("이자를", None, "particle or suffix; its term is 이자"),
        ("알려주세요", None, "verb or adjective"),
        ("방법", None, "too general"),
        ("고객", None, "stop terms"),
        ("고양이", None, "does not use it"),
    ],
)
def test_explain_says_why(build, tmp_path, term, entity, reason):
    (tmp_path / "faq.csv").write_text(
        "질문,답변\n대출이자를 알려주세요,고객의 핸드폰에 방법이 있습니다\n", encoding="utf-8"
    )
    files = term_files(tmp_path, synonyms="휴대폰=핸드폰", stop_terms="고객")
    explanation = explain_term(term, Collection(name="x", sources=[str(tmp_path / "faq.csv")], terms=files))
    assert explanation.entity == entity and reason in explanation.reason
