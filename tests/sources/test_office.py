import gc
import sys

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from graph_build.errors import InputError
from graph_build.sources import limits
from tests.sources.office import make_docx, make_hwp, make_hwpx, make_pdf, saved

RULES = [
    ("한빛 복무 안내", 20),
    ("제1조(목적) 복무를 정한다.", 10),
    ("제2조(휴가) 휴가는 다음과 같다.", 10),
    (("결혼", "5일"), 10),
]
ARTICLES = {
    "한빛 복무 안내 제1조 (목적)": "복무를 정한다.",
    "한빛 복무 안내 제2조 (휴가)": "휴가는 다음과 같다.\n결혼 | 5일",
}


MAKERS = [("a.docx", make_docx), ("a.hwpx", make_hwpx), ("a.hwp", make_hwp)]


@pytest.mark.parametrize(("name", "make"), MAKERS)
def test_rules_are_split_by_article_with_their_tables(pairs, name, make):
    assert pairs(name, make(RULES)) == ARTICLES


@pytest.mark.parametrize(("name", "make"), MAKERS)
def test_a_table_of_questions_is_read_as_a_sheet(pairs, name, make):
    assert pairs(name, make([(("질문", "답변"), 10), (("언제?", "매월"), 10)])) == {"언제?": "매월"}


@pytest.mark.parametrize(("name", "make"), MAKERS)
def test_larger_type_makes_headings(pairs, name, make):
    prose = "사흘 안에 처리한다." * 100
    content = [("편람", 20), ("접수", 14), (prose, 10), ("심사", 14), (prose, 10)]
    assert pairs(name, make(content)) == {"편람 접수": prose, "편람 심사": prose}


@pytest.mark.parametrize(("name", "make"), [*MAKERS, ("a.pdf", lambda content: make_pdf(content[:3]))])
def test_half_a_document_is_an_error(read, name, make):
    whole = make(RULES)
    with pytest.raises(InputError, match="not a whole"):
        read({name: whole[: len(whole) * 2 // 3]})


@pytest.mark.parametrize(("name", "make"), MAKERS)
def test_a_document_that_unpacks_past_the_limit_is_refused(read, monkeypatch, name, make):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more"):
        read({name: make(RULES)})


def test_an_encrypted_archive_is_an_error(read):
    archive = bytearray(make_hwpx(RULES))
    archive[archive.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(InputError, match="password"):
        read({"a.hwpx": bytes(archive)})


def test_a_locked_hwp_says_so(read):
    with pytest.raises(InputError, match="배포용"):
        read({"a.hwp": make_hwp(RULES, flags=5)})


def test_word_numbers_articles_by_itself_and_tracks_changes(pairs):
    document = docx.Document()
    document.add_heading("복무규정", 0)
    level = '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:lvlText w:val="제%1조"/></w:lvl>'
    numbering = document.part.numbering_part.element
    numbering.append(parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{level}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {nsdecls("w")} w:numId="91"><w:abstractNumId w:val="90"/></w:num>'))
    for subject in ("목적", "휴가"):
        runs = f"<w:r><w:t>({subject})</w:t><w:tab/></w:r><w:del><w:r><w:delText>옛 글</w:delText></w:r></w:del>"
        runs += "<w:ins><w:r><w:t>새 글</w:t></w:r></w:ins>"
        numbered = '<w:pPr><w:numPr><w:numId w:val="91"/></w:numPr></w:pPr>'
        document.element.body.append(parse_xml(f"<w:p {nsdecls('w')}>{numbered}{runs}</w:p>"))
    assert pairs("a.docx", saved(document)) == {"복무규정 제1조 (목적)": "새 글", "복무규정 제2조 (휴가)": "새 글"}


def test_pdf_lines_are_rejoined_across_pages_without_page_numbers(pairs):
    first = [
        ("복무규정", 20),
        ("제1조(목적) 이 규정은 모든 직원이 지켜야 할 복무와 휴가에 관한 근로", 10),
        ("- 1 -", 10),
    ]
    second = [("조건을 정한다.", 10), ("제2조(휴가) 닷새로 한다.", 10), ("- 2 -", 10)]
    assert pairs("a.pdf", make_pdf(first, second)) == {
        "복무규정 제1조 (목적)": "이 규정은 모든 직원이 지켜야 할 복무와 휴가에 관한 근로조건을 정한다.",
        "복무규정 제2조 (휴가)": "닷새로 한다.",
    }


def test_a_scanned_pdf_asks_for_ocr(read):
    with pytest.raises(InputError, match="OCR"):
        read({"a.pdf": make_pdf([])})


def test_a_missing_extra_is_named(read, monkeypatch):
    monkeypatch.delitem(sys.modules, "graph_build.sources.documents.pdf", raising=False)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"graph-build\[documents\]"):
        read({"a.pdf": b""})


def test_a_folder_of_documents_is_not_held_in_memory_without_the_collector(read):
    files = {f"{number}.docx": make_docx([(f"안내 {number}", 10)]) for number in range(3)}
    gc.collect()
    gc.disable()
    try:
        assert read(files).records.height == 3
        assert not any(type(one) is docx.package.Package for one in gc.get_objects())
    finally:
        gc.enable()
