"""What a new user types, slips included."""

import re
from pathlib import Path

from tests.product import FAQS, build, command, json_of


def test_the_help_begins_with_building_and_searching():
    assert re.findall(r"^  (\w+)  ", command("--help").stdout, re.M)[:2] == ["build", "search"]


def test_a_question_needs_no_quotes_but_does_need_a_collection(environment):
    build(environment, FAQS[:20])
    assert json_of("search", "faq", *FAQS[7][2].split())["hits"][0]["id"] == FAQS[7][0]
    finished = command("search", FAQS[7][2])
    assert (finished.returncode, 'search NAME "QUESTION"' in finished.stderr) == (2, True)


def test_status_names_the_failed_checks_whole_on_a_narrow_terminal(environment, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    build(environment, FAQS[:20])
    build(environment, FAQS[:8])
    assert "Build 2 failed document_loss 0.6, document_turnover 0.6" in command("status", "faq").stdout


def test_a_misspelt_collection_is_answered_with_the_configured_ones(environment):
    Path("graph-build.toml").write_text("[collections.loans]")
    finished = command("build", "--collection", "lonas")
    assert (finished.returncode, finished.stderr.endswith("graph-build.toml has: loans.\n")) == (2, True)


def test_a_folder_is_refused_as_the_reports_file(environment):
    finished = command("report", "faq", "--out", ".")
    assert (finished.returncode, "is a directory" in finished.stderr) == (2, True)


def test_skills_are_counted_as_skills(environment, checkout):
    finished = command("build", checkout / "samples" / "skills", "--kind", "skills", "-c", "office")
    assert re.search(r"10 skills · \d+ edges", finished.stdout)
