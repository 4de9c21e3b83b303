import csv
import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from tests.product import FAQS, command, json_of, webhook, write_faqs

COUNTS = {"documents", "chunks", "entities", "edges", "rejected_rows"}


def test_a_collection_from_its_first_build_to_a_rollback(environment, monkeypatch, tmp_path):
    monkeypatch.delenv("GRAPH_BUILD_DATABASE_URL")
    monkeypatch.setenv("GRAPH_BUILD_HOME", str(tmp_path / "내 자료"))
    first = json_of("build", write_faqs("자주 묻는 질문.csv", FAQS), "--collection", "상담")
    assert first.keys() == {"collection", "build", "status", "checks", "seconds", *COUNTS}
    assert (first["status"], first["documents"]) == ("published", len(FAQS))
    assert {"name", "severity", "passed", "observed"} <= first["checks"][0].keys()
    assert json_of("build", "-c", unicodedata.normalize("NFD", "상담"))["status"] == "unchanged"

    write_faqs("자주 묻는 질문.csv", FAQS[:50])
    blocked = json_of("build", "자주 묻는 질문.csv", "-c", "상담", status=3)
    assert blocked["status"] == "blocked"
    assert json_of("status", "상담")["build"] == first["build"]
    assert f"Documents removed: {len(FAQS) - 50}" in command("diff", "상담").stdout
    assert command("accept", "상담", "--reason", " ").returncode == 2

    accepted = json_of("accept", "상담", "--reason", "상품 [정리]")
    assert (accepted["build"], accepted["builds"][0]["accepted_reason"]) == (blocked["build"], "상품 [정리]")
    assert "[정리]" in command("status", "상담").stdout
    assert json_of("rollback", "상담")["build"] == first["build"]

    json_of("export", "상담", "--format", "jsonl", "--out", "out")
    nodes = [json.loads(line) for line in Path("out/nodes.jsonl").read_bytes().splitlines()]
    assert {node["label"] for node in nodes if node["kind"] == "Document"} == {row[2] for row in FAQS}
    assert "entity:" in command("sql", "SELECT * FROM graph_build.chunk_entities('상담', 'chunk:1#0')").stdout
    assert json_of("explain", "오토리스")["entity"] == "entity:오토리스"
    assert not (tmp_path / "내 자료" / "postgres" / "data" / "postmaster.pid").exists()


def test_the_summary_shows_terms_and_rejected_rows_are_safe_in_a_spreadsheet(environment):
    finished = command("build", write_faqs("faq.csv", [*FAQS[:20], ["999", "", "=1+1", ""]]), "-c", "faq")
    assert finished.returncode == 0
    for part in ("is published", "20 documents", "Top terms", "Rejected", "checks passed", "fragment_rate", "assemble"):
        assert part in finished.stdout
    assert "Analysing" in finished.stderr
    rejects = environment.home / "work" / "reports" / "faq" / "rejected.csv"
    assert str(rejects) in finished.stderr
    [row] = csv.DictReader(rejects.read_text(encoding="utf-8-sig").splitlines())
    assert row["excerpt"].startswith("'=1+1")


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({}, ["missing.csv"], "missing.csv"),
        ({"faq.csv": ""}, ["faq.csv"], "empty"),
        ({"faq.csv": "질문,날짜\n대출은?,2024\n"}, ["faq.csv"], "--answer-column"),
        ({"faq.csv": "질문,답변\n가,나\n"}, ["faq.csv", "--kind", "fak"], "fak"),
        ({"graph-build.toml": "[collections.faq]\nsource = 'a'"}, [], "source: there is no such setting"),
        ({"graph-build.toml": "[collections.faq"}, [], "graph-build.toml"),
        ({"graph-build.toml": "[collections.faq]\nsources = 'a'\naudit.hubs.max = 1"}, [], "no such check"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(environment, monkeypatch, files, arguments, words):
    monkeypatch.delenv("GRAPH_BUILD_DATABASE_URL")
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    finished = command("build", *arguments, "--collection", "faq", "--json")
    [message] = finished.stderr.splitlines()
    assert (finished.returncode, finished.stdout, environment.home.exists()) == (2, "", False)
    assert words in message


def test_a_database_that_is_down_gets_one_message(environment, monkeypatch, dead_address):
    monkeypatch.setenv("GRAPH_BUILD_DATABASE_URL", f"postgresql://me@{dead_address}/db")
    finished = command("build", write_faqs("faq.csv", FAQS[:5]), "-c", "faq")
    [message] = finished.stderr.splitlines()
    assert finished.returncode == 1
    assert message.startswith("PostgreSQL failed")


@pytest.mark.parametrize(("config", "status", "words"), [("[collections", 2, "toml"), ("", 1, "PostgreSQL")])
def test_a_night_that_cannot_find_its_settings_alerts(environment, monkeypatch, dead_address, config, status, words):
    Path("graph-build.toml").write_text(config)
    monkeypatch.setenv("GRAPH_BUILD_DATABASE_URL", f"postgresql://me@{dead_address}/db")
    with webhook() as (url, received):
        monkeypatch.setenv("GRAPH_BUILD_ALERT_URLS", url)
        assert command("build", "-c", "faq").returncode == status
    [alert] = received
    assert words in alert["message"]


def test_a_closed_log_and_a_terminal_in_euc_kr_do_not_stop_a_build(environment):
    reader, writer = os.pipe()
    os.close(reader)
    line = [sys.executable, "-m", "graph_build", "build", write_faqs("faq.csv", FAQS[:20]), "-c", "상담"]
    variables = os.environ | {"PYTHONIOENCODING": "euc-kr"}
    shown = subprocess.run(line, stdout=subprocess.PIPE, stderr=writer, env=variables).stdout.decode("euc-kr")
    os.close(writer)
    assert '"상담" is published' in shown
    assert "checks passed" in shown


def test_credentials_in_the_work_url_are_refused_unquoted(environment, monkeypatch):
    monkeypatch.setenv("GRAPH_BUILD_WORK_URL", "s3://key:hunter2@bucket/work")
    finished = command("build", write_faqs("faq.csv", FAQS[:5]), "-c", "faq")
    assert (finished.returncode, "hunter2" in finished.stderr) == (2, False)


def test_extract_answers_each_line(environment):
    Path("lines.txt").write_bytes("대출이자를 알려주세요\r\n\r\n고양이\r\n".encode("cp949"))
    first, blank, last = map(json.loads, command("extract", "lines.txt", "--json").stdout.splitlines())
    assert first["terms"] == [{"text": "대출이자", "start": 0, "end": 4}]
    assert "알려주세요" in [word["text"] for word in first["rejected"]]
    assert (blank["terms"], last["terms"][0]["text"]) == ([], "고양이")


def test_inspect_shows_the_columns_and_the_rejects(environment):
    write_faqs("faq.csv", [*FAQS[:4], ["999", "", "답이 없는 질문", ""]])
    preview = json_of("inspect", "faq.csv")
    assert (preview["records"], len(preview["rejects"]), preview["parts"][0]["columns"]["answer"]) == (4, 1, "답변")
    assert "answer = 답변" in command("inspect", "faq.csv").stdout


@pytest.mark.parametrize("arguments", [["--help"], ["status", "faq"]])
def test_light_commands_import_nothing_heavy(environment, arguments):
    line = [sys.executable, "-X", "importtime", "-m", "graph_build", *arguments]
    log = subprocess.run(line, capture_output=True, text=True).stderr
    imported = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"airflow", "great_expectations", "spacy", "kiwipiepy", "polars"}
