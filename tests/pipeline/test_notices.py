from dataclasses import replace

import pytest

from graph_build.errors import ServiceError
from graph_build.pipeline import maintenance, operations
from graph_build.store import tables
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


def test_a_dead_database_is_told_once_with_the_build_that_was_live(watched):
    environment, take = watched
    for _ in range(2):
        with pytest.raises(ServiceError):
            build(replace(environment, database_url="postgresql://me:hunter2@127.0.0.1:1/db"), GOOD)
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
    assert types(take()) == ["failure"]
