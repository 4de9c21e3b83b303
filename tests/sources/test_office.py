import io
import struct
import sys
import zipfile
import zlib

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from graph_build.errors import InputError
from graph_build.sources import limits

# Each paragraph with its size of type; a tuple of cells is a table row.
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


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def make_docx(content):
    document = docx.Document()
    for text, size in content:
        if isinstance(text, tuple):
            for cell, value in zip(document.add_table(1, len(text)).rows[0].cells, text, strict=True):
                cell.text = value
        else:
            document.add_paragraph().add_run(text).font.size = docx.shared.Pt(size)
    return saved(document)


def make_hwpx(content):
    def paragraph(text, size):
        if isinstance(text, tuple):
            cells = "".join(f"<tc><subList>{paragraph(cell, size)}</subList></tc>" for cell in text)
            return f"<p><run><tbl><tr>{cells}</tr></tbl></run></p>"
        return f'<p><run charPrIDRef="{size}"><t>{text.replace(" ", "<fwSpace/>")}</t></run></p>'

    footer = f"<p><run><ctrl><footer>{paragraph('꼬리말', 10)}</footer></ctrl></run></p>"
    shapes = "".join(f'<charPr id="{size}" height="{size * 100}"/>' for size in range(30))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("Contents/header.xml", f'<head xmlns="urn:head">{shapes}</head>')
        body = "".join(paragraph(*item) for item in content)
        archive.writestr("Contents/section0.xml", f'<sec xmlns="urn:body">{body}{footer}</sec>')
    return buffer.getvalue()


def make_hwp(content, flags=1):
    def record(tag, depth, data):
        return struct.pack("<I", tag | depth << 10 | len(data) << 20) + data

    def paragraph(text, size, depth=0):
        if isinstance(text, tuple):
            cells = b"".join(record(72, 2, bytes(34)) + paragraph(cell, size, 2) for cell in text)
            return paragraph("\x0b\u6c20\u7462\0\0\0\0\x0b", size) + record(71, 1, b" lbt") + record(77, 2, b"") + cells
        shape = record(68, depth + 1, struct.pack("<II", 0, size))
        return record(66, depth, b"") + record(67, depth + 1, f"{text}\r".encode("utf-16-le")) + shape

    info = b"".join(record(21, 1, bytes(42) + struct.pack("<i", size * 100)) for size in range(30))
    body = b"".join(paragraph(*item) for item in content) + record(71, 1, b"toof") + paragraph("꼬리말", 10, 2)
    header = b"HWP Document File".ljust(36, b"\0") + bytes([flags])
    return compound_file(header, zlib.compress(record(17, 0, b"") + info, wbits=-15), zlib.compress(body, wbits=-15))


def compound_file(header, info, section):
    """One sector of allocation table, two of directory, and eight for each stream: too big for the mini stream."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, right=none, child=none, start=end):
        encoded = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, none, right, child, start, 4096 * (kind == 2)
        )

    directory = entry("Root Entry", 5, child=1) + entry("DocInfo", 2, right=2, start=11)
    directory += (
        entry("BodyText", 1, right=3, child=4) + entry("FileHeader", 2, start=3) + entry("Section0", 2, start=19)
    )
    table = [0xFFFFFFFD, 2, end] + [end if sector % 8 == 2 else sector + 1 for sector in range(3, 27)]
    start = struct.pack(
        "<8s16x5H6x10I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    sectors = struct.pack("<27I", *table).ljust(512, b"\xff") + directory.ljust(1024, b"\0")
    return start.ljust(512, b"\xff") + sectors + b"".join(data.ljust(4096, b"\0") for data in (header, info, section))


def make_pdf(*pages):
    def stream(data):
        return f"<</Length {len(data)}>>stream\n{data}\nendstream"

    def page(lines):
        return "\n".join(
            f"BT /F {size} Tf 20 {800 - 30 * number} Td <{text.encode('utf-16-be').hex()}> Tj ET"
            for number, (text, size) in enumerate(lines)
        )

    ranges = "".join(f"<{high:02x}00> <{high:02x}ff> <{high:02x}00>\n" for high in [0, *range(0xAC, 0xD8)])
    system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
    font = "/Subtype/Type0/Encoding/Identity-H/ToUnicode 3 0 R"
    font += f"/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/F{system}>>]"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 840]"
        f"/Resources<</Font<</F<</Type/Font{font}>>>>>>>>",
        stream(f"1 begincodespacerange <0000> <ffff> endcodespacerange 45 beginbfrange\n{ranges}endbfrange"),
    ]
    for lines in pages:
        objects += [f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>", stream(page(lines))]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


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
    monkeypatch.delitem(sys.modules, "graph_build.sources.pdf", raising=False)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"graph-build\[documents\]"):
        read({"a.pdf": b""})
