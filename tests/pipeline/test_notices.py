import os
from dataclasses import replace

import pytest

from graph_build.errors import GraphBuildError, InputError, ServiceError
from graph_build.pipeline import maintenance, notices, operations, stages
from graph_build.pipeline.settings import find_collection
from graph_build.store import builds, tables
from tests.product import FAQS, build, faq_run, json_server, webhook

GOOD, SHRUNK = FAQS[:20], FAQS[:8]
WITH_A_DUPLICATE = [*GOOD, ["999", *GOOD[0][1:]]]


@pytest.fixture
def watched(environment):
    """An environment with a webhook, and a function that takes the alerts that have come since it was last called."""
    with webhook() as (url, received):
        watched = replace(environment, alert_urls=(url,))
        build(watched, GOOD)
        received.clear()

        def take():
            alerts, received[:] = received[:], []
            return alerts

        yield watched, take


def types(alerts):
    return [alert["type"] for alert in alerts]


def test_a_block_is_told_once_and_so_is_the_recovery(watched):
    environment, take = watched
    for _ in range(2):
        build(environment, SHRUNK)
    [alert] = take()
    assert "document_loss" in alert["message"]
    assert "graph-build accept faq --build 2" in alert["message"]
    for _ in range(2):
        build(environment, GOOD)
    assert types(take()) == ["success"]
    build(environment, SHRUNK)
    assert types(take()) == ["failure"]


def test_a_dry_run_tells_nobody_and_a_rollback_is_no_recovery(watched):
    environment, take = watched
    build(environment, GOOD[1:])
    take()
    build(environment, SHRUNK, dry_run=True)
    assert take() == []
    build(environment, SHRUNK)
    with faq_run(environment) as run:
        operations.roll_back(run)
        operations.follow_up(run)
    assert "success" not in types(take())


def test_a_warning_is_told_when_it_is_new(watched):
    environment, take = watched
    build(environment, WITH_A_DUPLICATE)
    [alert] = take()
    assert "defect_duplicate" in alert["message"]
    build(environment, WITH_A_DUPLICATE, full=True)
    assert take() == []


def test_a_dead_database_is_told_once_with_the_build_that_was_live(watched, dead_address):
    environment, take = watched
    for _ in range(2):
        with pytest.raises(ServiceError):
            build(replace(environment, database_url=f"postgresql://me:hunter2@{dead_address}/db"), GOOD)
    [alert] = take()
    assert "PostgreSQL" in alert["message"]
    assert "hunter2" not in str(alert)
    build(environment, GOOD)
    assert types(take()) == ["success"]


def test_an_undelivered_alert_is_a_failure_and_stays_due_for_that_target_alone(watched):
    environment, take = watched
    statuses, calls = [500, 200], []
    with json_server(lambda _, body: (statuses[len(calls)], calls.append(body))) as port:
        both = replace(environment, alert_urls=(*environment.alert_urls, f"json://127.0.0.1:{port}/"))
        outcome = build(both, WITH_A_DUPLICATE)
        assert outcome.status == "published"
        assert "was not delivered" in str(outcome.failures[0])
        assert not build(both, WITH_A_DUPLICATE).failures
    assert (len(take()), len(calls)) == (1, 2)


def test_maintenance_tells_of_a_stale_collection_once_and_drops_a_forgotten_cache(watched, database):
    environment, take = watched
    cache = environment.home / "work" / "cache" / "faq"
    assert (maintenance.maintain(None, environment, print), take(), cache.exists()) == ([], [], True)
    database.execute("UPDATE graph_build.collections SET last_good_at = now() - interval '40 days'")
    for _ in range(2):
        assert maintenance.maintain(None, environment, print) == []
    assert (types(take()), cache.exists()) == (["failure"], False)
    build(environment, GOOD)
    assert types(take()) == ["success"]


def test_maintenance_restores_statistics_and_outlasts_a_broken_entry(watched, database, tmp_path):
    environment, take = watched
    build(environment, GOOD, "broken")
    take()
    (tmp_path / "graph-build.toml").write_text("[collections.broken]\nshard = 2\n[collections.faq]\n")
    # Changing a column's type throws its statistics away, as a restore would.
    database.execute(tables.for_build("ALTER TABLE {edges} ALTER kind TYPE varchar", 1))
    has_statistics = "SELECT FROM pg_stats WHERE tablename = 'edges_1' AND attname = 'kind'"
    assert database.execute(has_statistics).rowcount == 0
    [failure] = maintenance.maintain(None, environment, print)
    assert "shard: there is no such setting" in str(failure)
    assert database.execute(has_statistics).rowcount == 1
    [alert] = take()
    assert alert["message"].endswith("graph-build maintain")


def test_the_command_in_an_alert_still_works_after_more_blocked_nights(watched):
    environment, take = watched
    first, second = (build(environment, SHRUNK).build.id for _ in range(2))
    assert f"--build {first} " in take()[0]["message"]
    other = build(environment, SHRUNK[1:]).build.id
    with faq_run(environment) as run, pytest.raises(InputError, match=f"The blocked one is build {other}"):
        operations.accept(run, "intended", second)
    again = build(environment, SHRUNK).build.id
    with faq_run(environment) as run:
        assert operations.accept(run, "intended", first).id == again


def test_an_unexpected_failure_after_publishing_is_told(watched, monkeypatch):
    environment, take = watched
    monkeypatch.setattr(stages, "mirror", lambda run: {}["hunter2"])
    with pytest.raises(KeyError):
        build(environment, GOOD)
    [alert] = take()
    assert "Unexpected KeyError" in alert["message"]
    assert "hunter2" not in str(alert)


def test_a_dead_object_store_is_told_once(watched, dead_address, monkeypatch):
    environment, take = watched
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {"ENDPOINT_URL": f"http://{dead_address}", "MAX_ATTEMPTS": "1", "EC2_METADATA_DISABLED": "true"}
    settings |= {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "CONFIG_FILE": os.devnull}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("s3fs.S3FileSystem.cachable", False)
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    remote = replace(environment, work_url="s3://bucket/work")
    for _ in range(2):
        with pytest.raises(ServiceError, match="GRAPH_BUILD_WORK_URL"):
            build(remote, GOOD)
    assert types(take()) == ["failure"]


def test_each_outage_of_the_work_folder_is_told_once_and_no_old_warning_after_it(watched):
    environment, take = watched
    build(environment, WITH_A_DUPLICATE)
    take()
    work = environment.home / "work"
    for _ in range(2):
        aside = work.rename(environment.home / "aside")
        work.touch()
        for _ in range(2):
            with pytest.raises(ServiceError):
                build(environment, [*GOOD, ["998", "", "빈 질문", ""]])
        assert types(take()) == ["failure"]
        work.unlink()
        aside.rename(work)
        build(environment, WITH_A_DUPLICATE)
        assert types(take()) == ["success"]


def test_an_alert_that_can_be_noted_nowhere_is_sent_and_not_retried(watched, tmp_path):
    environment, take = watched
    (file := tmp_path / "file").touch()
    nowhere = replace(environment, home=file, work_url=str(file))
    with faq_run(nowhere) as run, pytest.raises(GraphBuildError, match="may repeat") as failure:
        notices.report_failure(run, "plan", "down")
    assert not isinstance(failure.value, ServiceError)
    assert types(take()) == ["failure"]


def test_without_the_file_a_collection_keeps_its_settings_but_not_those_of_a_dry_run(environment, database):
    for skipped in range(4):
        build(environment, GOOD[skipped:], keep_builds=5)
    build(environment, GOOD, dry_run=True, keep_builds=4)
    assert maintenance.maintain(None, environment, print) == []
    assert [build.state for build in builds.history(database, "faq")] == ["passed"] + ["published"] * 4
    assert find_collection("faq", None).keep_builds == 5
