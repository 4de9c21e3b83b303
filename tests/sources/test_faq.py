import gzip
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.sources import limits
from graph_build.sources.faq import REPEAT, inspect_sources, read_faq
from graph_build.sources.files import list_files
from graph_build.sources.formats import read_table
from graph_build.sources.records import Record, identify
from graph_build.sources.tables.columns import Choice

FAQ = "질문,답변\n이자는 언제 내나요?,매월 냅니다.\n만기는 언제인가요?,1년 뒤입니다.\n"


def ids(corpus):
    return dict(corpus.records.select("text", "id").rows())


def test_records_have_the_sources_ids_and_joined_categories(read):
    corpus = read({"a.csv": "소분류,번호,대분류,질문,답변\n이자,1E5,대출,언제?,매월\n,007,,어디서?,nan\n"})
    assert corpus.records.rows() == [("007", "어디서?", "nan", None), ("1E5", "언제?", "매월", "대출 > 이자")]


def test_derived_ids_survive_reordering_moving_and_editing_an_answer(read, tmp_path):
    before = ids(read({"a.csv": FAQ}))
    (tmp_path / "a.csv").unlink()
    after = ids(read({"x/b.csv": "질문,답변\n만기는 언제인가요?,2년 뒤입니다.\n이자는 언제 내나요?,매월 냅니다.\n"}))
    assert after == {"매월 냅니다.": before["매월 냅니다."], "2년 뒤입니다.": before["1년 뒤입니다."]}


def test_only_the_ids_that_collide_between_files_are_extended(read):
    found = ids(read({"a.csv": "id,q,a\n1,가?,A\n2,나?,B\n", "b.csv": "id,q,a\n1,다?,C\n"}))
    assert found["B"] == "2"
    assert found["A"] != found["C"]
    assert found["A"][:2] == found["C"][:2] == "1-"


@given(st.lists(st.builds(Record, *[st.sampled_from(["", "1", "가"])] * 3, st.sampled_from([None, "x"])), unique=True))
def test_ids_are_unique_and_independent_of_order(records):
    identified = identify(records)
    assert len({record.id for record in identified}) == len(records)
    assert identify(records[::-1]) == identified[::-1]


def test_every_row_is_built_or_rejected_with_its_place(read):
    rows = "1,가?,A\n2,가?,A\n2,가?,A\n3,900101-1234567 맞나요?,\n4,나?,B,C\n"
    corpus = read({"a.csv": f"id,질문,답변\n{rows}"})
    assert corpus.records["id"].to_list() == ["1", "2"]
    assert sorted(corpus.rejects.rows()) == [
        ("a.csv, line 4 (as a.csv, line 3)", REPEAT, "가?"),
        ("a.csv, line 5", "the answer is empty", "******-******* 맞나요?"),
        ("a.csv, line 6", "it has 4 cells and the header 3; quote cells that hold ','", "4,나?,B,C"),
    ]


def test_a_title_beside_a_longer_question_loses_no_text(pairs):
    rows = "연차 문의,입사 첫해에도 연차가 있나요?,있습니다.\n퇴직금은 언제...,퇴직금은 언제 받나요?,14일 안입니다.\n"
    assert pairs("a.csv", f"제목,내용,답변\n{rows}") == {
        "연차 문의": "입사 첫해에도 연차가 있나요?\n\n있습니다.",
        "퇴직금은 언제 받나요?": "14일 안입니다.",
    }


def test_a_beir_folder_gives_its_corpus_alone_with_ids_as_written(read):
    decomposed = unicodedata.normalize("NFD", "보고서 - 1")
    line = json.dumps({"_id": decomposed, "title": "", "text": "본문"})
    files = {"corpus.jsonl": line, "queries.jsonl": '{"_id": "q", "text": "질문"}', "qrels/test.tsv": "a\tb\n"}
    assert read(files).records.rows() == [(decomposed, "", "본문", None)]


def test_inspection_tells_what_was_read_and_what_was_passed_over(read, tmp_path, caplog):
    others = {"~$a.xlsx": "lock", ".DS_Store": "", "README.md": "# 안내", "old.doc": "", "words.txt": "오토리스"}
    terms = {"dictionary": str(tmp_path / "words.txt")}
    read({"a.CSV.gz": gzip.compress(FAQ.encode("cp949")), **others}, terms=terms)
    assert "old.doc" in caplog.text
    inspection = inspect_sources(Collection(name="test", sources=[str(tmp_path)], terms=terms))
    (part,) = inspection.parts
    assert (part.place, part.format, part.rows, part.columns) == ("a.CSV.gz", "csv", 2, Choice("답변", "질문"))
    assert set(inspection.skipped) == {"README.md", "old.doc", "words.txt"}


@pytest.mark.parametrize("golden", ["golden.csv", "checks", "."])
def test_the_golden_set_and_the_settings_in_a_source_folder_are_not_faqs(read, tmp_path, caplog, golden):
    beir = {"queries.jsonl": '{"_id": "q", "text": "언제?"}', "qrels/test.tsv": "query-id\tcorpus-id\tscore\nq\t1\t1"}
    files = {f"{golden}/{name}": text for name, text in beir.items()}
    files = {golden: "질문,답변\n몇 시?,아홉 시\n"} if golden.endswith(".csv") else files
    corpus = read({"a.csv": FAQ, "graph-build.toml": "", **files}, search={"golden": str(tmp_path / golden)})
    assert (corpus.records.height, caplog.text) == (2, "")


@pytest.mark.parametrize(
    "header", ["Question , ANSWER", "질 문(필수),답 변", "고객 질문,표준답변", "Ｑ,Ａ", "제목,본문"]
)
def test_columns_are_found_by_their_usual_names(pairs, header):
    assert pairs("a.csv", f"{header}\n언제?,매월\n") == {"언제?": "매월"}


def test_named_columns_apply_to_the_files_that_have_them(read):
    corpus = read({"a.csv": FAQ, "b.csv": "물음,풀이\n언제?,매월\n"}, columns={"question": "물음", "answer": "풀이"})
    assert corpus.records.height == 3


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("질문,풀이\n가?,A\n", {}, r'no answer column \(found: "질문", "풀이"\).*--answer-column.*collections.NAME'),
        ("의도,답변\n가,A\n", {}, "--question-column"),
        ("질문,답변\n,A\n", {}, "question column, or it is empty"),
        ("질문,기존 답변,수정 답변\n가?,A,B\n", {}, "more than one column could be the answer"),
        ("질문,답변,답변\n가?,A,B\n", {}, "more than one column could be the answer"),
        (FAQ, {"id": "코드"}, 'no id column "코드".*--id-column'),
        ("질문,답변\n가?,\n", {}, "line 2: the answer is empty, and no other row"),
    ],
)
def test_an_unusable_table_names_the_cause_and_the_option(read, content, columns, message):
    with pytest.raises(InputError, match=message):
        read({"a.csv": content}, columns=columns)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>앱&nbsp;&gt; <b>설정</b></p><p><PC 버전> 참고<br/>끝</p>", "앱 > 설정\n<PC 버전> 참고\n끝"),
        ("<table><tr><td>1년</td> <td>2%</td></tr></table>", "1년 | 2%"),
        ("<br> 태그와 a<b는 그대로, ?x=1&copy=2", "<br> 태그와 a<b는 그대로, ?x=1&copy=2"),
        ("만기" * 40_000, "만기" * 40_000),
    ],
    ids=["paragraphs", "table", "mention", "one long word"],
)
def test_html_in_a_cell_becomes_text_and_other_text_stays(pairs, cell, text):
    assert pairs("a.tsv", f"질문\t답변\n가?\t{cell}\n") == {"가?": text}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((f"b.{suffix}", "") for suffix in ["csv", "xlsx", "json", "jsonl", "parquet", "html", "md", "txt", "csv.gz"]),
        *((f"b.{suffix}", "") for suffix in ["docx", "pdf", "hwp", "hwpx"]),
        ("b.csv", "질문,답변\n"),
        ("b.csv", FAQ + '언제?,"매월 말에\n내는'),
        ("b.csv", FAQ + "언제 내"),
        ("b.csv", FAQ.encode()[:-3]),
        ("b.csv", FAQ + "\0" * 100),
        ("b.csv.gz", gzip.compress(FAQ.encode(), mtime=0)[:-9]),
        ("b.json", "[]"),
        ("b.json", '[{"q": "가?", "a": "A"}, {"q": "나'),
        ("b.jsonl", '{"q": "가?", "a": "A"}\n{"q": "나'),
        ("b.html", "<html><body><dl><dt>가?</dt><dd>A</dd>"),
    ],
)
def test_an_empty_or_half_written_file_is_an_error_and_not_a_smaller_corpus(read, name, content):
    with pytest.raises(InputError, match=f"^{name}"):
        read({"a.csv": FAQ, name: content})


def test_a_missing_or_emptied_source_is_an_error(tmp_path):
    (tmp_path / "a.csv").write_text(FAQ)
    (tmp_path / "emptied").mkdir()
    for name, message in [("missing", "no such file"), ("emptied", "no file to read")]:
        with pytest.raises(InputError, match=message):
            read_faq(Collection(name="test", sources=[str(tmp_path / "a.csv"), str(tmp_path / name)]))


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("MAX_FILE_BYTES", "a.csv", FAQ),
        ("MAX_UNPACKED_BYTES", "a.csv.gz", gzip.compress(FAQ.encode(), mtime=0)),
        ("MAX_DOCUMENT_CHARACTERS", "a.csv", FAQ),
        ("MAX_CELLS", "a.json", '{"q": "가?", "a": "A", "b": 1, "c": 1}'),
        ("MAX_NESTING", "a.json", "[[[[1]]]]"),
        ("MAX_NESTING", "a.html", "<div>" * 4 + "가"),
    ],
)
def test_input_past_a_limit_is_refused(read, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="the limit"):
        read({name: content})


def test_files_are_listed_once_and_by_suffix(tmp_path):
    for name in ["b.json", "a.yaml", "c.png"]:
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    files = list_files([str(tmp_path), str(tmp_path / "b.json")], {".json", ".yaml"})
    assert [file.place for file in files] == ["a.yaml", "b.json"]


def test_any_table_can_be_read_as_named_columns(tmp_path):
    (tmp_path / "a.csv").write_text("평가 질문 모음\n\n물음;정답\n ＡＲＳ는? ;007\n어디서?;\n")
    assert read_table(str(tmp_path / "a.csv")).to_dict(as_series=False) == {
        "물음": ["ARS는?", "어디서?"],
        "정답": ["007", ""],
    }


def test_answers_without_questions_are_read_beside_faqs_with_a_warning(read, caplog):
    records = read({"a.csv": FAQ, "b.csv": "의도,답변\nOPENING_HOURS,아홉 시에 엽니다\n"}).records
    assert records.filter(title="")["text"].to_list() == ["아홉 시에 엽니다"] and records.height == 3
    assert "b.csv" in caplog.text and "--question-column" in caplog.text


@pytest.mark.parametrize("content", ["물음,답변\n언제 여나요?,아홉 시\n", "질문,답변\n,아홉 시\n"])
def test_questions_that_were_renamed_or_emptied_are_an_error_beside_faqs_too(read, content):
    with pytest.raises(InputError, match=r"b\.csv.*--question-column"):
        read({"a.csv": FAQ, "b.csv": content})


def test_rows_with_keys_of_their_own_do_not_multiply_into_the_limit(read, monkeypatch):
    monkeypatch.setattr("graph_build.sources.limits.MAX_CELLS", 300)
    rows = (f'{{"question": "{n}?", "answer": "A", "votes": {{"user{n}": 1}}}}' for n in range(100))
    assert read({"a.jsonl": "\n".join(rows)}).records.height == 100


def test_rows_with_keys_of_their_own_meet_the_limit_where_every_column_is_read(read, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_CELLS", 300)
    rows = (f'{{"answer": "A{n}", "votes": {{"user{n}": 1}}}}' for n in range(100))
    with pytest.raises(InputError, match="the limit"):
        read({"a.csv": FAQ, "b.jsonl": "\n".join(rows)})
    with pytest.raises(InputError, match="the limit"):
        read_table(str(tmp_path / "b.jsonl"))
