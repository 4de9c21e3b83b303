from pathlib import Path

import pytest

from tests.product import command, json_of

HELP = '[collections.help]\nsources = "faq"\ncolumns = { question = "물음", answer = "풀이" }\n'


@pytest.fixture(autouse=True)
def project(environment):
    Path("faq").mkdir()
    Path("faq/a.csv").write_text("물음,풀이,메모\n언제?,매월,비밀\n", encoding="utf-8")
    Path("graph-build.toml").write_text(f"{HELP}[collections.broken]\nmisspelt = 1\n", encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        (["faq"], "매월"),
        (["faq/a.csv"], "매월"),
        (["-c", "help"], "매월"),
        (["faq", "--answer-column", "메모"], "비밀"),
    ],
)
def test_sources_are_read_as_their_collection_reads_them(arguments, answer):
    assert [record["text"] for record in json_of("inspect", *arguments)["first_records"]] == [answer]


def test_a_file_of_no_collection_gets_the_usual_names():
    Path("faq.csv").write_text("질문,답변\n어디서?,창구\n", encoding="utf-8")
    assert json_of("inspect", "faq.csv")["records"] == 1


def test_collections_that_read_a_file_differently_are_named():
    Path("graph-build.toml").write_text(HELP + HELP.replace("help", "notes").replace("풀이", "메모"), encoding="utf-8")
    finished = command("inspect", "faq")
    assert finished.returncode == 2 and "help, notes" in finished.stderr
