"""Whatever goes wrong, readers keep one whole build, and the next run needs no clean-up."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from graph_build.errors import InputError, ServiceError
from graph_build.pipeline import operations, stages
from graph_build.pipeline.run import Run
from graph_build.store import builds, keeper, tables
from tests.product import FAQS, build, exported, faq_run, json_of, write_faqs

OLD = FAQS[:30]
NEW = FAQS[2:30]  # whose words are all in the cache, so that no process has to load Kiwi

# Runs the command, and is killed just after the named function has done its work.
KILLED_AFTER = """
import os, pkgutil, signal, sys
from graph_build.cli import main
owner, _, name = sys.argv.pop(1).rpartition(".")
owner = pkgutil.resolve_name(owner)
work = getattr(owner, name)
setattr(owner, name, lambda *args, **kwargs: (work(*args, **kwargs), os.kill(os.getpid(), signal.SIGKILL)))
main()
"""
INSIDE = {
    "plan": "graph_build.store.builds.begin",
    "analyse": "graph_build.pipeline.work.WorkFolder.read_cache",
    "assemble": "fsspec.implementations.local.LocalFileSystem.pipe_file",
    "load": "graph_build.store.tables._copy_in",
    "statistics": "graph_build.store.statistics.refresh",
    "audit": "graph_build.store.builds.record_audit",
    "publish": "graph_build.store.builds._point",
    "mirror": "graph_build.store.mirror._count",
    "retire": "graph_build.store.retention._expendable",
}


@pytest.mark.parametrize("stage", INSIDE)
def test_kill_9_in_a_stage(environment, database, tmp_path, request, stage):
    name, variables = "faq", os.environ
    if stage == "mirror":
        name, url = request.getfixturevalue("neo4j_collection"), request.getfixturevalue("neo4j_url")
        environment, variables = replace(environment, neo4j_url=url), os.environ | {"GRAPH_BUILD_NEO4J_URL": url}
    build(replace(environment, neo4j_url=None), NEW, "expected")
    build(environment, OLD, name)
    old, new = exported(environment, name), exported(environment, "expected")

    source = write_faqs(tmp_path / f"{name}.csv", NEW)
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AFTER, INSIDE[stage], "build", source, "-c", name], env=variables
    )
    assert killed.returncode == -signal.SIGKILL
    assert exported(environment, name) == (new if stage in ("mirror", "retire") else old)

    assert not build(environment, NEW, name).failures
    assert exported(environment, name) == new
    assert {build.state for build in builds.history(database, name)} <= {"published", "failed", "retired"}
    assert database.execute("SELECT FROM pg_tables WHERE tablename LIKE 'nodes%'").rowcount == 3
    assert not list((environment.home / "work").rglob("*.part"))
    if stage == "mirror":
        [[count]] = request.getfixturevalue("cypher")(
            "MATCH (n:Document {_collection: $name}) RETURN count(n)", name=name
        )
        assert count == len(NEW)


def test_postgresql_is_restarted_during_the_load(environment, monkeypatch):
    private = replace(environment, database_url=None)
    build(private, OLD)
    old, copy_in = exported(private), tables._copy_in

    def copy_and_crash(*arguments):
        copy_in(*arguments)
        pid_file = private.home / "postgres" / "data" / "postmaster.pid"
        os.kill(keeper.running_server(pid_file)[0], signal.SIGQUIT)  # an immediate shutdown, with crash recovery
        while pid_file.exists():
            pass

    with monkeypatch.context() as patch, pytest.raises(ServiceError, match="PostgreSQL failed"):
        patch.setattr(tables, "_copy_in", copy_and_crash)
        build(private, NEW)
    assert exported(private) == old
    assert build(private, NEW).status == "published"


FULL_DISK = """
set -e
mount -t tmpfs -o size=120m tmpfs "$GRAPH_BUILD_HOME"
run() { "$PYTHON" -m graph_build "$@"; }
run build old.csv -c faq >&2
run export faq --out before >&2
cat /dev/zero > "$GRAPH_BUILD_HOME/filler" || truncate -s "-$1" "$GRAPH_BUILD_HOME/filler"
run build new.csv -c faq 2> message.txt || echo $?
rm "$GRAPH_BUILD_HOME/filler"
run export faq --out after >&2
run build new.csv -c faq --json
"""


@pytest.mark.parametrize("free", ["0", "150K"])
def test_a_full_disk(environment, tmp_path, free):
    namespace = ["unshare", "--user", "--map-root-user", "--mount"]
    if not os.environ.get("CI") and (not shutil.which("unshare") or subprocess.run([*namespace, "true"]).returncode):
        pytest.skip("a small disk of its own needs Linux's user namespaces")
    write_faqs("old.csv", OLD)
    write_faqs("new.csv", NEW)
    environment.home.mkdir()
    variables = os.environ | {"PYTHON": sys.executable, "GRAPH_BUILD_DATABASE_URL": ""}
    finished = subprocess.run(
        [*namespace, "sh", "-c", FULL_DISK, "sh", free], env=variables, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr
    status, result = finished.stdout.splitlines()
    message = Path("message.txt").read_text()
    assert (status, json.loads(result)["status"]) == ("1", "published")
    assert "space" in message
    assert "Traceback" not in message
    assert Path("after/edges.jsonl").read_bytes() == Path("before/edges.jsonl").read_bytes()


def test_of_two_builds_at_once_one_publishes_and_the_other_finds_nothing_to_do(environment, tmp_path):
    source = write_faqs(tmp_path / "faq.csv", OLD)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: json_of("build", source, "-c", "faq"), range(2)))
    assert sorted(result["status"] for result in results) == ["published", "unchanged"]
    assert results[0]["build"] == results[1]["build"]


def test_a_source_that_is_empty_or_half_written(environment, tmp_path):
    build(environment, OLD)
    old, source = exported(environment), tmp_path / "faq.csv"
    whole = source.read_bytes()
    for cut in (0, whole.index(b"\n") + 1, whole.index(b',"') + 8):
        source.write_bytes(whole[:cut])
        with pytest.raises(InputError, match=r"faq\.csv"), faq_run(environment) as run:
            operations.build(run)
    assert build(environment, OLD[:15]).status == "blocked"
    assert exported(environment) == old
    assert build(environment, OLD).status == "unchanged"


def test_the_mirror_follows_a_rollback_and_its_failure_leaves_the_build_published(
    environment, request, cypher, dead_address
):
    name = request.getfixturevalue("neo4j_collection")
    up = replace(environment, neo4j_url=request.getfixturevalue("neo4j_url"))

    def mirrored():
        return cypher("MATCH (n:Document {_collection: $name}) RETURN count(n)", name=name)[0][0]

    build(up, OLD[:10], name)
    outcome = build(replace(environment, neo4j_url=f"bolt://neo4j:x@{dead_address}"), OLD[:9], name)
    assert (outcome.status, [type(failure) for failure in outcome.failures], mirrored()) == (
        "published",
        [ServiceError],
        10,
    )
    assert (build(up, OLD[:9], name).status, mirrored()) == ("unchanged", 9)
    with faq_run(up, name) as run:
        operations.roll_back(run)
        assert not operations.follow_up(run)
    assert mirrored() == 10


def test_ctrl_c_leaves_no_build_that_seems_to_be_running(environment, database, monkeypatch):
    # Not the signal itself, which a suite that was started in the background ignores.
    monkeypatch.setattr(stages, "load", lambda *_: signal.default_int_handler(signal.SIGINT, None))
    with pytest.raises(KeyboardInterrupt):
        build(environment, OLD)
    assert [build.state for build in builds.history(database, "faq")] == ["failed"]


def as_task(environment, stage, *arguments):
    """One stage with a connection and a hand-over of its own, as in Airflow."""
    with Run(faq_run(environment).collection, environment, alone=False) as run:
        if not arguments:
            return stage(run)
        with operations.continuing(run, arguments[0]):
            return stage(run, *arguments)


@pytest.fixture
def assembled(environment):
    write_faqs("faq.csv", OLD)
    ticket = as_task(environment, stages.plan)
    as_task(environment, stages.analyse, ticket, 0)
    as_task(environment, stages.assemble, ticket)
    return ticket


def test_a_build_that_was_given_up_goes_on_when_its_task_is_cleared(environment, database, assembled):
    builds.mark_failed(database, assembled.build)
    for stage in (stages.load, stages.refresh_statistics, stages.audit, stages.publish):
        as_task(environment, stage, assembled)
    assert builds.live(database, "faq").id == assembled.build


def test_a_run_whose_files_went_with_a_later_build_names_that_as_the_cause(environment, assembled):
    later = build(environment, OLD).build.id
    with pytest.raises(builds.OvertakenError, match=f"build {later} became live"):
        as_task(environment, stages.load, assembled)
    assert as_task(environment, stages.publish, assembled) is False


def test_an_earlier_build_whose_report_cannot_be_written_fails_no_later_run(environment, database):
    build(environment, OLD)
    database.execute("""UPDATE graph_build.builds SET findings = '{"shape": [{"of another release": 1}]}'""")
    outcome = build(environment, NEW)
    assert (outcome.status, outcome.failures) == ("published", [])
    assert (environment.home / "work" / "reports" / "faq" / f"{outcome.build.id}.html").exists()
