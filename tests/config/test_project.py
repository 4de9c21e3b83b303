import re

import pytest

from graph_build.config import Collection, Project
from graph_build.errors import InputError


def project(tmp_path, text):
    (path := tmp_path / "graph-build.toml").write_text(text, encoding="utf-8-sig")
    return Project.find(path)


def test_paths_start_at_the_file_and_the_callers_settings_win(tmp_path):
    found = project(tmp_path, '[collections."상담"]\nsources = "faq.csv"\ncolumns = {question = "문", answer = "답"}')
    collection = found.collection("상담", {"columns": {"question": None, "answer": "회신"}, "kind": None})
    assert collection.sources == [str(tmp_path / "faq.csv")]
    assert (collection.columns.question, collection.columns.answer, collection.kind) == ("문", "회신", "faq")
    assert (collection.schedule, collection.timezone) == ("0 3 * * *", "Asia/Seoul")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('schedule = "nightly"', "schedule: write a cron expression"),
        ('timezone = "Seoul"', "timezone: not a known time zone"),
        ("keep_builds = 1", "keep_builds"),
        ('shedule = "manual"', r"shedule: there is no such setting \(did you mean schedule\?\)"),
        ('alerts.langauge = "en"', "did you mean language"),
        ("audit.documents.mim = 1", "did you mean min"),
        ('embedder = {model = "m", uri = "x"}', "did you mean url"),
        ('terms = "words.txt"', "terms: this is a table, whose keys are patterns, dictionary"),
        ("audit.documents = 300", "audit.documents: this is a table, whose keys are min, max, severity"),
        ("chunking.overlap = 800", "overlap"),
        ('llm = {model = "m", url = "http://me:hunter2@localhost/v1"}', "no password"),
    ],
)
def test_a_broken_entry_is_named_and_spares_the_others(tmp_path, setting, cause):
    found = project(tmp_path, f"[collections.good]\n[collections.bad]\n{setting}")
    assert found.collection("good").name == "good"
    with pytest.raises(InputError, match=rf"graph-build.toml, \[collections.bad\]: .*{cause}") as failure:
        found.collection("bad")
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("name", ["", "../x", "a b", "-a", "a;b", "a" * 101])
def test_a_name_that_is_not_safe_in_a_path_or_a_command_is_refused(name):
    with pytest.raises(InputError, match="name"):
        Project().collection(name)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("[collections.상담]", r'\[collections."상담"\]'),
        ("# 설정\n[collections.faq_상담.columns]", "Hangul goes in quotes"),
        ('[collections.faq]\nsources = "C:\\Users\\hunter2"', "Write a path with /"),
        ("[collections.faq]\nsources = hunter2.csv", "straight quotes"),
        ("[collections.faq]\nsources = “hunter2.csv”", "straight quotes"),
    ],
)
def test_a_slip_in_the_syntax_gets_its_way_out(tmp_path, text, hint):
    with pytest.raises(InputError, match=rf"at line \d.*{hint}") as failure:
        project(tmp_path, f"{text}\n")
    assert "hunter2" not in str(failure.value)


def test_every_setting_is_in_the_manual(checkout):
    manual = "".join(page.read_text(encoding="utf-8") for page in (checkout / "docs").glob("*.md"))
    schema = Collection.model_json_schema()
    keys = {key for table in (schema, *schema["$defs"].values()) for key in table["properties"]}
    assert [key for key in keys if not re.search(rf"`(\w+\.)?{key}`|^(\w+\.)?{key} = ", manual, re.M)] == []
