"""The real DAGs, run by a real Airflow."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from graph_build.orchestration.local import LocalAirflow
from graph_build.store import builds
from tests.product import FAQS, build, command, exported, webhook, write_faqs

CONFIG = """
[collections."상담"]
sources = "faq.csv"
shards = 2
schedule = "manual"

[collections.broken]
schedule = "every night"
"""


@pytest.fixture
def airflow(environment, tmp_path):
    (tmp_path / "graph-build.toml").write_text(CONFIG, encoding="utf-8")
    write_faqs("faq.csv", FAQS[:20])
    return LocalAirflow(environment.home / "airflow", tmp_path / "graph-build.toml", print)


def stored(airflow, query):
    with closing(sqlite3.connect(airflow.home / "airflow.db", timeout=30)) as metadata:
        return metadata.execute(query).fetchall()


def trigger(airflow, dag="graph_build_xn--jk1bs5x", fault="", **form):
    """The run's state, and each task's state and tries. `fault` is code that runs first, in the tasks' process."""
    script = f"{fault}\nfrom airflow.__main__ import main\nmain()"
    line = [sys.executable, "-c", script, "dags", "test", dag, "--conf", json.dumps(form)]
    subprocess.run(line, env=airflow.variables(), capture_output=True, timeout=600)
    [(run, state)] = stored(airflow, "SELECT run_id, state FROM dag_run ORDER BY id DESC LIMIT 1")
    tasks = stored(airflow, f"SELECT task_id, state, try_number FROM task_instance WHERE run_id = '{run}'")
    return state, {task: (state, tries) for task, state, tries in tasks}


def test_every_entry_gets_a_dag_and_parsing_imports_nothing_heavy(airflow):
    airflow.config.write_text(CONFIG + '[collections.nightly]\n[collections."no name"]', encoding="utf-8")
    script = """
import json, sys
from importlib.resources import files
from airflow.dag_processing.dagbag import DagBag
from airflow.plugins_manager import get_plugin_info
plugins = [plugin["name"] for plugin in get_plugin_info()]
bag = DagBag(str(files("graph_build.dags")))
nightly = bag.dags["graph_build_nightly"]
print(json.dumps({
    "errors": bag.import_errors,
    "broken": {name: "broken" in dag.tags for name, dag in bag.dags.items()},
    "schedule": [nightly.timetable.expression, str(nightly.timetable.timezone)],
    "unwatched": sorted(set(nightly.task_ids) - nightly.get_task("alert").get_flat_relative_ids(upstream=True)),
    "plugin": "graph_build" in plugins,
    "heavy": sorted({"kiwipiepy", "great_expectations", "spacy", "polars", "graph_build.report"} & set(sys.modules)),
}))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], env=airflow.variables())
    assert json.loads(printed.splitlines()[-1]) == {
        "errors": {},
        "broken": {
            "graph_build_xn--jk1bs5x": False,
            "graph_build_nightly": False,
            "graph_build_broken": True,
            "graph_build_no_name": True,
            "graph_build.maintenance": False,
        },
        "schedule": ["0 3 * * *", "Asia/Seoul"],
        "unwatched": ["alert", "done"],
        "plugin": True,
        "heavy": [],
    }


def test_a_collections_life_through_its_dag(airflow, environment, database, monkeypatch):
    def live():
        return builds.live(database, "상담").id

    def asset_events():
        return [json.loads(extra)["build"] for (extra,) in stored(airflow, "SELECT extra FROM asset_event ORDER BY id")]

    finished = command("airflow", "--run", "상담")
    assert finished.returncode == 0, finished.stderr
    assert "20 documents" in finished.stdout
    assert stored(airflow, "SELECT state FROM task_instance WHERE task_id = 'analyse'") == [("success",)] * 2
    first = live()
    build(environment, FAQS[:20], "direct")
    assert exported(environment, "상담") == exported(environment, "direct")

    # From here on, connections alone say where the database and the alerts are.
    with webhook() as (url, received):
        info = database.info
        postgres = {"conn_type": "postgres", "host": info.host, "login": info.user, "schema": info.dbname}
        monkeypatch.delenv("GRAPH_BUILD_DATABASE_URL")
        monkeypatch.setenv("AIRFLOW_CONN_GRAPH_BUILD_POSTGRES", json.dumps(postgres | {"extra": {"cursor": "x"}}))
        monkeypatch.setenv("AIRFLOW_CONN_GRAPH_BUILD_ALERTS", json.dumps({"conn_type": "generic", "password": url}))

        state, tasks = trigger(airflow)
        assert (state, tasks["load"][0], tasks["publish"][0], live()) == ("success", "skipped", "skipped", first)

        received.clear()
        write_faqs("faq.csv", FAQS[:8])
        state, tasks = trigger(airflow)
        assert (state, tasks["audit"], tasks["alert"][0], live()) == ("failed", ("failed", 1), "success", first)
        [alert] = received
        assert "document_loss" in alert["message"]
        report = environment.home / "work" / "reports" / "상담" / f"{builds.history(database, '상담')[0].id}.html"
        assert str(report) in alert["message"]
        assert "is blocked" in report.read_text(encoding="utf-8")

        assert trigger(airflow, action="accept", reason="상품 정리")[0] == "success"
        accepted = builds.live(database, "상담")
        assert (accepted.accepted_reason, received[1]["type"]) == ("상품 정리", "success")
        assert "is published and live" in report.read_text(encoding="utf-8")

        assert (trigger(airflow, action="roll back")[0], live()) == ("success", first)
        assert "is no longer live" in report.read_text(encoding="utf-8")
        write_faqs("faq.csv", FAQS[:19])
        state, tasks = trigger(airflow, action="dry run")
        assert (state, tasks["audit"][0], live()) == ("success", "success", first)
        assert asset_events() == [first, accepted.id, first]

        received.clear()
        state, tasks = trigger(airflow, "graph_build_broken")
        assert (state, tasks["plan"]) == ("failed", ("failed", 1))
        assert "cron expression" in received[0]["message"]
        assert trigger(airflow, "graph_build.maintenance")[0] == "success"
    assert not (environment.home / "postgres").exists()


def test_a_failed_announcement_and_a_stopped_maintenance_task_are_told_and_stay_red(airflow, environment, monkeypatch):
    airflow.prepare()
    build(environment, FAQS[:20], "상담")
    # Like Airflow's timeout, this is no Exception, so the task can leave no cause behind.
    faults = """
from airflow.sdk.exceptions import AirflowTaskTerminated
from graph_build.pipeline import maintenance, notices
def stop(*_):
    raise AirflowTaskTerminated
maintenance.maintain = stop
notices.report_success = lambda run: 1 / 0
"""
    with webhook() as (url, received):
        monkeypatch.setenv("GRAPH_BUILD_ALERT_URLS", url)
        state, tasks = trigger(airflow, fault=faults)
        assert (state, tasks["announce"][0], tasks["alert"][0]) == ("failed", "failed", "success")
        state, tasks = trigger(airflow, "graph_build.maintenance", faults)
        assert (state, tasks["maintain"][0], tasks["alert"][0]) == ("failed", "failed", "success")
        announcement, maintenance = received
        build(replace(environment, alert_urls=(url,)), FAQS[:20], "상담")
    assert "success" not in [alert["type"] for alert in received], "no build failed, so none has recovered"
    assert "announce" in announcement["title"]
    assert "ZeroDivisionError" in announcement["message"]
    assert "stopped from outside" in maintenance["message"]
    assert "graph-build maintain" in maintenance["message"]


def test_a_dead_neo4j_is_retried_and_told_once_and_the_build_stays_published(
    airflow, database, dead_address, monkeypatch
):
    monkeypatch.setenv("GRAPH_BUILD_NEO4J_URL", f"bolt://neo4j:hunter2@{dead_address}")
    with webhook() as (url, received):
        monkeypatch.setenv("GRAPH_BUILD_ALERT_URLS", url)
        finished = command("airflow", "--run", "상담")
    assert (finished.returncode, builds.live(database, "상담").state) == (1, "published")
    assert (finished.stderr.count("Auditing"), finished.stderr.count("tried again")) == (1, 2)
    assert "Neo4j" in finished.stderr.splitlines()[-1]
    assert stored(airflow, "SELECT task_id, try_number FROM task_instance WHERE state = 'failed'") == [("mirror", 3)]
    assert stored(airflow, "SELECT state FROM dag_run") == [("failed",)]
    [alert] = received
    assert "graph-build mirror 상담" in alert["message"]
    assert "hunter2" not in (airflow.home / "run.log").read_text(encoding="utf-8") + finished.stderr + str(alert)
