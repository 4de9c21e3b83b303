import csv
import json
import zlib

import numpy as np
import openpyxl
import pytest

from graph_build.errors import InputError
from graph_build.pipeline.golden import read_golden, read_queries
from graph_build.pipeline.searching import MAX_QUESTION_LENGTH, open_search
from graph_build.store import builds, tables
from tests.product import FAQS, build, command, json_of, json_server

SOME = FAQS[:40]


def write_golden(path, rows, header=("질문", "정답 번호"), encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return {"golden": str(path)}


def checks(outcome):
    return {check.name: check for check in outcome.build.checks}


def test_a_build_that_ranks_clearly_worse_is_blocked_and_a_small_change_is_not(environment, tmp_path):
    search = write_golden(tmp_path / "golden.csv", [(row[2], row[0]) for row in SOME])
    first = build(environment, SOME, search=search)
    assert (checks(first)["golden_mrr"].observed, "ranking_loss" in checks(first)) == (1, False)
    assert [row["stage"] for row in first.build.findings["ranking"]] == ["lexical", "rerank", "graph", "parts"]
    assert build(environment, SOME[1:], search=search).status == "published"
    # The id column slipped by a row.
    slipped = build(
        environment, [[row[0], *other[1:]] for row, other in zip(SOME[1:], SOME, strict=False)], search=search
    )
    assert slipped.status == "blocked"
    assert [check.name for check in slipped.build.checks if check.blocks] == ["ranking_loss"]
    assert open_search("faq", environment).search(SOME[5][2], 1).hits[0].id == SOME[5][0]


def test_an_edit_to_the_golden_file_is_changed_input_and_a_reordering_is_not(environment, tmp_path):
    rows = [(row[2], row[0]) for row in SOME[:5]]
    statuses = [
        build(environment, SOME, search=write_golden(tmp_path / "golden.csv", golden)).status
        for golden in (rows, rows[::-1], rows[1:])
    ]
    assert statuses == ["published", "unchanged", "published"]


def test_a_rebuild_needs_no_kiwi_and_stores_the_index_of_a_full_build(environment, database, kiwi_uses):
    build(environment, FAQS)
    kiwi_uses.clear()
    rebuilt = build(environment, FAQS[:1:-1]).build
    assert not kiwi_uses
    assert rebuilt.findings["search_weights"][1]["measured_on"] == "probes"
    build(environment, FAQS[2:], "fresh", full=True)
    stored = [tables.read_artefacts(database, builds.require_live(database, name).id) for name in ("faq", "fresh")]
    assert stored[0]["search"] == stored[1]["search"]


def test_a_search_goes_on_without_its_embedder_and_says_so(environment):
    status = [200]

    def answer(_, body):
        rows = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=8) for text in body["input"]]
        return status[0], {"data": [{"index": at, "embedding": list(row)} for at, row in enumerate(rows)]}

    with json_server(answer) as port:
        build(environment, SOME[:10], embedder={"model": "m", "url": f"http://127.0.0.1:{port}/v1"})
        searcher = open_search("faq", environment)
        working = searcher.search(SOME[3][2], explain=True)
        status[0] = 503
        failing = searcher.search(SOME[3][2], explain=True)
    assert (working.degraded, list(working.stages)[2]) == ([], "dense")
    assert "HTTP 503" in failing.degraded[0]
    assert working.hits[0].id == failing.hits[0].id == SOME[3][0]


def test_a_live_build_whose_embedder_is_gone_does_not_block_one_without(environment, tmp_path):
    search, status = write_golden(tmp_path / "golden.csv", [(row[2], row[0]) for row in SOME[:10]]), [200]

    def answer(_, body):
        return status[0], {
            "data": [{"index": at, "embedding": [1, len(text)]} for at, text in enumerate(body["input"])]
        }

    with json_server(answer) as port:
        build(environment, SOME[:10], search=search, embedder={"model": "m", "url": f"http://127.0.0.1:{port}"})
        status[0] = 503
        outcome = build(environment, SOME[:10], search=search)
    assert (outcome.status, checks(outcome)["ranking_loss"].observed) == ("published", 0)


def test_bad_questions_and_golden_sets_are_refused_with_the_cause(environment, tmp_path):
    build(environment, SOME[:10])
    searcher = open_search("faq", environment)
    for question, k, cause in [
        (" \u200b", 3, "empty"),
        ("가" * (MAX_QUESTION_LENGTH + 1), 3, "Shorten"),
        ("대출", 0, "k is 0"),
    ]:
        with pytest.raises(InputError, match=cause):
            searcher.search(question, k)
    with pytest.raises(InputError, match="has no golden set"):
        searcher.evaluate()
    with pytest.raises(InputError, match="none of its expected answers"):
        searcher.evaluate(**write_golden(tmp_path / "other.csv", [("대출", "999")]))
    with pytest.raises(InputError, match="its columns are 질문, 비고"):
        searcher.evaluate(**write_golden(tmp_path / "wrong.csv", [("대출", "1")], ("질문", "비고")))


def test_golden_sets_are_read_from_sheets_and_from_beir_folders(tmp_path):
    sheet = write_golden(
        tmp_path / "g.csv", [("1", "이자는요?", "매월 냅니다.")], ("번호", "질문", "기대 답변"), "cp949"
    )
    assert read_golden(sheet["golden"]).rows() == [("이자는요?", "", "매월 냅니다.")]
    (tmp_path / "beir" / "qrels").mkdir(parents=True)
    (tmp_path / "beir" / "queries.jsonl").write_text('{"_id": 1, "text": "a"}\n{"_id": 2, "text": "b"}\n')
    (tmp_path / "beir" / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\n1\t007\t2\n1\td 2\t1\n2\tx\t0\n")
    assert read_golden(str(tmp_path / "beir")).rows() == [("a", "007", ""), ("a", "d 2", "")]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (("No", "질문(필수)", "정답 번호(FAQ)"), [("b", "c", "")]),
        (("고객 질문", "답변", "기대 정답"), [("a", "", "c")]),
        (("질문", "테스트 질문", "정답 FAQ"), [("b", "c", "")]),
        (("질문", "정답 번호 1", "정답 번호 2"), [("a", "b", ""), ("a", "c", "")]),
    ],
)
def test_golden_columns_are_found_as_people_name_them(tmp_path, header, expected):
    assert read_golden(write_golden(tmp_path / "g.csv", ["abc"], header)["golden"]).rows() == expected


def test_each_golden_sheet_has_its_own_columns_and_none_is_dropped_in_silence(tmp_path):
    def saved(*sheets):
        book = openpyxl.Workbook()
        for rows in sheets:
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "g.xlsx")
        return str(tmp_path / "g.xlsx")

    first, notes = [["평가셋"], [], ["질문", "정답 번호"], ["a", 1]], [["항목", "설명"], ["날짜", "오늘"]]
    second = [["사용자 질문", "FAQ ID"], ["b", 2]]
    assert read_golden(saved(first, notes, second)).rows() == [("a", "1", ""), ("b", "2", "")]
    with pytest.raises(InputError, match="its columns are 말, FAQ ID"):
        read_golden(saved(first, [["말", "FAQ ID"], ["b", 2]]))


def test_a_file_of_queries_is_read_by_id_and_text_and_a_broken_line_is_named(tmp_path):
    (file := tmp_path / "q.jsonl").write_text('{"_id": "a", "id": 9, "query": "x", "text": "y"}\n\n{"_id": "b"}\n')
    assert read_queries(str(file)).rows() == [("a", "y"), ("b", "")]
    file.write_text('{"_id": "a", "text": "y\n{"_id": "b", "text": "z"}\n')
    with pytest.raises(InputError, match=r"line 1: it is not valid JSON \(Unterminated string\)"):
        read_queries(str(file))


def test_the_commands_search_and_evaluate_the_sample(environment, checkout, tmp_path):
    build(environment, FAQS)
    (tmp_path / "queries.jsonl").write_text('{"_id": "b", "text": "대출 이자"}\n{"_id": "a", "text": " "}\n', "utf-8")
    finished = command("search", "faq", "--queries", "queries.jsonl", "-k", 10, "--json")
    lines = [json.loads(line) for line in finished.stdout.splitlines()]
    assert [(line["query_id"], len(line["hits"])) for line in lines] == [("b", 10), ("a", 0)]
    assert list(lines[0]["hits"][0]) == ["id", "title", "text", "score"]

    shown = command("search", "faq", FAQS[6][2], "--explain").stdout
    assert shown.startswith(f"1. [{FAQS[6][0]}] {FAQS[6][2]}")
    assert "(#1) → rerank" in shown
    assert command("search", "faq").returncode == 2
    unmatched = command("search", "faq", "ㅋㅋ", "--evidence")
    assert (unmatched.stdout.strip(), unmatched.stderr) == ("", "Nothing matches.\n")
    (tmp_path / "long.csv").write_text(f"_id,text\na,loan\nb,{'x' * (MAX_QUESTION_LENGTH + 1)}\n")
    refused = command("search", "faq", "--queries", "long.csv")
    assert (refused.returncode, refused.stdout, 'long.csv, query "b"' in refused.stderr) == (2, "", True)

    report = json_of("evaluate", "faq", checkout / "samples" / "golden.csv")
    mrr = {stage["stage"]: stage["mrr@10"] for stage in report["stages"]}
    assert mrr["graph"] >= mrr["rerank"] > mrr["lexical"] > 0.6
