import csv
import io
import json
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.errors import InputError
from graph_build.sources.formats import read_table

PAIRS = {"이자는 언제 내나요?": "매월, 25일에 냅니다.", "만기는 언제인가요?": "1년 뒤입니다."}
OBJECTS = [{"question": question, "answer": answer} for question, answer in PAIRS.items()]
(Q1, A1), (Q2, A2) = PAIRS.items()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'질문,답변\r\n{Q1},"{A1}"\r\n{Q2},{A2}'.encode("cp949")),
        ("a.csv", f"sep=;\n질문;답변\n{Q1};{A1}\n;\n{Q2};{A2}\n"),
        ("a.csv", f'자주 묻는 질문,,\n작성: 고객센터,2월,\n\n,질문,답변\n0,{Q1}, "{A1}" \n,질문,답변\n1,{Q2},{A2}\n'),
        ("a.csv", f"```csv\n질문|답변\n{Q1}|{A1}\n{Q2}|{A2}\n```\n"),
        ("a.txt", f"질문\t답변\n{Q1}\t{A1}\n{Q2}\t{A2}\n".encode("utf-16")),
    ],
    ids=["cp949", "sep hint", "title and repeated header", "fenced", "unicode text"],
)
def test_delimited_text_is_read_as_people_save_it(pairs, name, content):
    assert pairs(name, content) == PAIRS


@pytest.mark.parametrize(
    "rows",
    [
        '1,가?,"열린 따옴표\n2,나?,B\n3,다?,"C"\n',
        '1,가?,"열린 따옴표\n2,나?,B\n3,다?,C\n',
        '1,가?,"열린 따옴표\n다만, 둘째 줄, 셋째\n2,나?,"B"\n3,다?,C\n',
    ],
)
def test_an_unclosed_quote_costs_only_its_own_row(read, rows):
    corpus = read({"a.csv": f"id,질문,답변\n{rows}"})
    assert corpus.records.select("id", "text").rows() == [("2", "B"), ("3", "C")]
    assert corpus.rejects["place"][0] == "a.csv, line 2"


def test_two_stray_quotes_do_not_splice_the_rows_between_them(read):
    corpus = read({"a.csv": 'id,질문,답변\n1,가?,"열린\n2,나?,B\n3,크기는?,27"\n'})
    assert corpus.records.select("id", "text").rows() == [("2", "B"), ("3", '27"')]
    assert corpus.rejects.height == 1


def test_quotes_typed_around_a_word_are_text(pairs):
    assert pairs("a.csv", '질문,답변\n"안심" 서비스란?,"보안, 알림"\n') == {'"안심" 서비스란?': "보안, 알림"}


@given(st.lists(st.tuples(*[st.text('가a,;"\t\n|').map(lambda text: f"똠{text}각")] * 2), min_size=1), st.data())
def test_what_a_csv_writer_wrote_is_read_back(tmp_path, rows, data):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=data.draw(st.sampled_from(",;\t"))).writerows([("질문", "답변"), *rows])
    (tmp_path / "a.csv").write_bytes(buffer.getvalue().encode(data.draw(st.sampled_from(["utf-8", "cp949", "utf-16"]))))
    assert read_table(str(tmp_path / "a.csv"), ["질문", "답변"]).rows() == rows


def workbook(sheets, merges=(), hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merges:
        book.worksheets[0].merge_cells(cells)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_sheet_may_have_a_title_a_two_row_header_and_merged_cells(read):
    header = [["고객 FAQ"], [], ["번호", "분류", None, "질문", "답변"], [None, "대분류", "소분류"]]
    rows = [[1, "대출", "이자", Q1, A1], [2, None, "만기", Q2, A2], [3, None, None, "빈 답?"]]
    corpus = read({"a.xlsx": workbook({"목록": header + rows}, ["A1:E1", "A3:A4", "B3:C3", "D3:D4", "E3:E4", "B5:B6"])})
    assert corpus.records.rows() == [("1", Q1, A1, "대출 > 이자"), ("2", Q2, A2, "대출 > 만기")]
    assert corpus.rejects["place"].to_list() == ['a.xlsx, sheet "목록", row 7']


def test_sheets_are_categories_and_covers_and_hidden_sheets_are_passed_over(read):
    sheets = {
        "표지": [["작성", "고객센터"], ["판", 2]],
        "대출": [["질문", "답변"], [Q1, A1]],
        "예금": [["answer", "question"], [A2, Q2]],
        "초안": [["질문", "답변"], ["비공개?", "초안"]],
    }
    records = read({"a.xlsx": workbook(sheets, hidden=["초안"])}).records
    assert dict(records.select("title", "category").rows()) == {Q1: "대출", Q2: "예금"}


def test_a_stray_cell_in_the_far_corner_is_refused_quickly(read):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(saved := io.BytesIO())
    with pytest.raises(InputError, match="far-off cells"):
        read({"a.xlsx": saved.getvalue()})


def test_a_sheet_of_questions_without_answers_is_not_passed_over(read):
    with pytest.raises(InputError, match=r'sheet "예금".*--answer-column'):
        read({"a.xlsx": workbook({"대출": [["질문", "답변"], [Q1, A1]], "예금": [["질문", "풀이"], [Q2, A2]]})})


@pytest.mark.parametrize(
    "value",
    [
        OBJECTS,
        {"response": {"header": {"code": 0}, "body": {"items": {"item": OBJECTS}, "total": 2}}},
        {"title": "FAQ", "content": "모음", "faqs": OBJECTS},
        PAIRS,
        {"question": list(PAIRS), "answer": list(PAIRS.values())},
        {"question": {"0": Q1, "1": Q2}, "answer": {"0": A1, "1": A2}},
        {"columns": ["q", "a"], "data": list(PAIRS.items())},
        [{"instruction": q, "input": "", "output": a} for q, a in PAIRS.items()],
        [{"instruction": "답하세요", "input": q, "output": a} for q, a in PAIRS.items()],
        [{"question": {"text": q}, "answers": [{"text": a, "start": 0}]} for q, a in PAIRS.items()],
        [{"messages": [{"role": "user", "content": q}, {"role": "assistant", "content": a}]} for q, a in PAIRS.items()],
        [{**row, "related": [{"title": "다른 글", "text": "요약"}]} for row in OBJECTS],
    ],
)
def test_json_rows_are_found_in_any_usual_shape(pairs, value):
    assert pairs("a.json", json.dumps(value)) == PAIRS


def test_json_groups_give_categories_and_keys_give_ids(read):
    grouped = {"groups": [{"name": "대출", "items": [{"id": "a", **OBJECTS[0]}]}]}
    files = {"a.json": json.dumps(grouped), "b.json": json.dumps({"b": OBJECTS[0], "c": OBJECTS[1]})}
    files["c.json"] = json.dumps({"예금": [{"id": "d", **OBJECTS[0]}], "카드": [{"id": "e", **OBJECTS[1]}]})
    assert read(files).records.select("id", "category").rows() == [
        ("a", "대출"),
        ("b", None),
        ("c", None),
        ("d", "예금"),
        ("e", "카드"),
    ]


def test_json_keeps_numbers_as_written_and_reports_bad_items(read):
    text = '[{"id": 1E5, "q": "가?", "a": "A\\ud800\\u0000 // 끝",}, // 메모\n 7, {"id": 2, "q": "나?", "a": NaN}]'
    corpus = read({"a.json": text})
    assert corpus.records.rows() == [("1E5", "가?", "A // 끝", None)]
    assert corpus.rejects.select("place", "reason").rows() == [
        ("a.json, $[1]", "it is not an object"),
        ("a.json, $[2]", "the answer is empty"),
    ]


def test_a_broken_json_line_is_rejected_alone(read):
    corpus = read({"a.jsonl": f'{json.dumps(OBJECTS[0])}\n{{"question": \n\n{json.dumps(OBJECTS[1])}\n'})
    assert corpus.records.height == 2
    assert corpus.rejects["place"].to_list() == ["a.jsonl, line 2"]


def test_json_too_deep_for_the_parser_is_refused(read):
    with pytest.raises(InputError, match="nested more than"):
        read({"a.json": "[" * 100_000})


def test_parquet_is_read_whole_or_not_at_all(read):
    pl.DataFrame(OBJECTS).with_columns(id=pl.Series([1.0, 2.0])).write_parquet(saved := io.BytesIO())
    assert read({"a.parquet": saved.getvalue()}).records.rows() == [("1", Q1, A1, None), ("2", Q2, A2, None)]
    with pytest.raises(InputError, match="not a whole Parquet"):
        read({"a.parquet": saved.getvalue()[:-20]})


def test_an_xls_workbook_is_read_and_one_that_is_cut_off_is_refused(read):
    # Made with xlwt: a title above the header, a category merged downwards, and a hidden sheet.
    saved = Path(__file__).with_name("faq.xls").read_bytes()
    assert read({"a.xls": saved}).records.rows() == [
        ("007", "이자는 언제 내나요?", "매월 냅니다.", "상환"),
        ("8", "똠방각하도 되나요?", "됩니다.", "상환"),
    ]
    with pytest.raises(InputError, match="not a whole spreadsheet"):
        read({"a.xls": saved[:3000]})


def test_an_xls_file_that_is_a_web_page_is_read_as_one(pairs):
    page = f"<html><table><tr><th>질문</th><th>답변</th></tr><tr><td>{Q1}</td><td>{A1}</td></tr></table></html>"
    assert pairs("a.xls", page.encode("cp949")) == {Q1: A1}
