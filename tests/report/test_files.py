"""The reports in the work folder, through a collection's life."""

import json
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from graph_build.config import Project
from graph_build.errors import InputError
from graph_build.pipeline import operations, reports, stages
from graph_build.report import pages
from graph_build.store import builds
from tests.product import FAQS, build, command, faq_run, json_of, webhook, write_faqs
from tests.sources.test_s3 import bucket  # noqa: F401 (a fixture)
from tests.store.stored import audited, mentions_graph, published

GOOD, SHRUNK = FAQS[:20], FAQS[:8]


def folder(environment):
    return environment.home / "work" / "reports" / "faq"


def saved(environment, number):
    return LexborHTMLParser((folder(environment) / f"{number}.html").read_bytes())


def verdict(environment, number):
    return saved(environment, number).css_first("h1 .en").text().removeprefix(f"Build {number} ")


def test_reports_stay_true_through_a_block_an_acceptance_and_a_rollback(environment):
    build(environment, GOOD)
    build(environment, SHRUNK)
    assert [verdict(environment, number) for number in (1, 2)] == ["is published and live", "is blocked"]
    with faq_run(environment) as run:
        operations.accept(run, "상품 정리")
        operations.follow_up(run)
        assert verdict(environment, 1) == "was published, and is no longer live"
        assert verdict(environment, 2) == "is published and live"
        assert saved(environment, 2).css_first("q").text() == "상품 정리"
        operations.roll_back(run)
        operations.follow_up(run)
    assert verdict(environment, 1) == "is published and live"
    assert verdict(environment, 2) == "was published, and is no longer live"
    build(environment, GOOD[1:], dry_run=True)
    assert verdict(environment, 3) == "passed the audit, and is not published"


def test_a_retired_builds_report_keeps_its_findings_and_no_longer_offers_acceptance(environment, database):
    for rows in (GOOD, SHRUNK, SHRUNK):
        build(environment, rows)
    assert builds.get(database, "faq", 2).state == "retired"
    assert json_of("report", "faq", "--build", 2)["file"] == str(folder(environment) / "2.html")
    report = saved(environment, 2)
    assert verdict(environment, 2) == "was blocked"
    assert "graph-build accept" not in report.text()
    assert "Documents removed삭제된 문서 12" in report.css_first("#changes").text()
    assert "graph-build accept faq --build 3" in saved(environment, 3).text()


def test_old_reports_go_but_not_those_that_a_rollback_needs(environment, database, monkeypatch):
    monkeypatch.setattr(reports, "KEPT_REPORTS", 2)
    with faq_run(environment) as run:
        run.work.write("reports/faq/rejected.csv", b"")
        for make in [published] * 3 + [lambda *arguments: audited(*arguments, passed=False)] * 4:
            make(database, mentions_graph(2, 1))
            stages.retire(run)
    assert sorted(path.stem for path in folder(environment).iterdir()) == ["2", "3", "6", "7", "rejected"]


def test_reports_are_kept_on_s3_too(environment, database, bucket, monkeypatch, request):  # noqa: F811
    monkeypatch.setattr(reports, "KEPT_REPORTS", 2)
    # fsspec keeps its clients, and each names the server of the test that made it.
    bucket.clear_instance_cache()
    request.addfinalizer(bucket.clear_instance_cache)
    with faq_run(replace(environment, work_url="s3://help/work")) as run:
        for _ in range(3):
            published(database, mentions_graph(2, 1))
            stages.retire(run)
        assert reports.report_link(run, 3) == "s3://help/work/reports/faq/3.html"
    assert bucket.find("help") == ["help/work/reports/faq/2.html", "help/work/reports/faq/3.html"]
    assert b"is no longer live" in bucket.cat("help/work/reports/faq/2.html")


def test_a_report_that_cannot_be_written_changes_no_verdict_and_is_written_later(environment, monkeypatch):
    with monkeypatch.context() as patch, webhook() as (url, received):
        patch.setattr(pages, "report_page", lambda *_: 1 / 0)
        good, bad = build(environment, GOOD), build(replace(environment, alert_urls=(url,)), SHRUNK)
    assert (good.status, bad.status) == ("published", "blocked")
    assert [failure.exit_status for failure in bad.failures] == [3, 1]
    assert "report could not be written" in str(good.failures[0])
    [alert] = received
    assert ".html" not in alert["message"]
    assert build(environment, GOOD).status == "unchanged"
    assert (verdict(environment, 1), verdict(environment, 2)) == ("is published and live", "is blocked")


def test_plots_that_cannot_be_measured_are_named_in_the_report(environment, monkeypatch):
    monkeypatch.setattr(reports, "measure_shape", lambda _: 1 / 0)
    assert build(environment, GOOD).status == "published"
    assert "ZeroDivisionError" in saved(environment, 1).css_first("#finding-report_errors").text()


def test_an_alert_links_to_airflow_or_else_names_the_file(environment):
    build(environment, GOOD, "상담")
    with webhook() as (url, received):
        watched = replace(environment, alert_urls=(url,))
        build(watched, SHRUNK, "상담")
        build(watched, SHRUNK[1:], "상담", alerts={"airflow_url": "https://example.com/airflow/"})
    assert received[0]["message"].endswith(f"{environment.work_url}/reports/상담/2.html")
    assert received[1]["message"].endswith("https://example.com/airflow/graph-build/%EC%83%81%EB%8B%B4/3")


@pytest.mark.parametrize("address", ["airflow:8080", "https://me:hunter2@example.com", "https://example.com/?a=1"])
def test_an_address_that_would_make_a_wrong_or_secret_link_is_refused(address):
    with pytest.raises(InputError, match=r"alerts\.airflow_url: write the address") as refusal:
        Project().collection("faq", {"alerts": {"airflow_url": address}})
    assert "hunter2" not in str(refusal.value)


def test_the_commands_say_where_the_report_is(environment, tmp_path):
    finished = command("build", write_faqs("faq.csv", GOOD), "-c", "faq", "--json")
    assert json.loads(finished.stdout)["status"] == "published"
    assert f"Report: {folder(environment) / '1.html'}" in finished.stderr
    assert command("report", "faq", "--out", "new/보고서.html").stdout == "new/보고서.html\n"
    assert (tmp_path / "new" / "보고서.html").read_bytes() == (folder(environment) / "1.html").read_bytes()
    missing = command("report", "faq", "--build", 9)
    assert (missing.returncode, "has no build 9" in missing.stderr) == (2, True)


def test_an_unfinished_build_has_a_report_on_demand(environment, database):
    write_faqs("faq.csv", GOOD)
    with faq_run(environment) as run:
        ticket = stages.plan(run)
        assert "Build 1 is not finished" in reports.render_report(database, "faq", 1)
        stages.abandon(run, ticket)
    assert "Build 1 failed before its audit" in reports.render_report(database, "faq", 1)
