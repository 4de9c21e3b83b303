import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl
import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.errors import GraphBuildError, InputError
from graph_build.store import builds, retention, statistics, tables
from graph_build.store.database import connect
from tests.store.stored import audited, loaded, mentions_graph, published

SMALL = mentions_graph(4, 3)
STORABLE = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))


def states(database):
    return {build.id: build.state for build in builds.history(database, "faq")}


@given(label=STORABLE | st.sampled_from(["", "\\.", "\n\\.\n", "NULL", '"', "가" * 5000]), blob=st.binary())
def test_a_graph_is_read_back_as_it_was_written(database, label, blob):
    nodes = SMALL.nodes.with_columns(label=pl.lit(label), id=pl.col("id") + pl.lit(label), properties=pl.lit("{}"))
    number = loaded(database, replace(SMALL, nodes=nodes, artefacts={"index": blob}))
    graph = tables.read_graph(database, number)
    assert graph.nodes.equals(nodes)
    assert graph.edges.equals(SMALL.edges)
    assert tables.read_artefacts(database, number) == {"index": blob}


def test_a_large_artefact_is_stored_in_parts(database, monkeypatch):
    monkeypatch.setattr(tables, "ARTEFACT_PART_BYTES", 7)
    number = loaded(database, replace(SMALL, artefacts={"index": bytes(range(100))}))
    assert tables.read_artefacts(database, number) == {"index": bytes(range(100))}


def test_a_load_can_be_repeated_but_a_published_build_is_never_written(database):
    number = loaded(database, SMALL)
    tables.load(database, number, SMALL)
    assert tables.count_rows(database, number) == (SMALL.nodes.height, SMALL.edges.height)
    with pytest.raises(InputError, match="never written again"):
        tables.load(database, published(database, SMALL), SMALL)


def test_publishing_needs_a_stored_passing_audit(database):
    unaudited, blocked, unchecked = (
        loaded(database, SMALL),
        audited(database, SMALL, passed=False),
        loaded(database, SMALL),
    )
    builds.record_audit(database, unchecked, [])
    for number in (unaudited, blocked, unchecked):
        with pytest.raises(InputError, match="cannot be published"):
            builds.publish(database, "faq", number)
    with pytest.raises(InputError, match="cannot be published"):
        builds.publish(database, "faq", unaudited, "a reason does not replace the audit")
    assert builds.live(database, "faq") is None
    assert builds.publish(database, "faq", blocked, "의도한 변경").accepted_reason == "의도한 변경"


def test_a_build_that_was_overtaken_is_refused(database):
    slow, quick = audited(database, SMALL), published(database, SMALL)
    with pytest.raises(builds.OvertakenError):
        builds.publish(database, "faq", slow)
    assert builds.live(database, "faq").id == quick


def test_rollbacks_walk_back_through_what_was_live(database):
    first, second = published(database, SMALL), published(database, SMALL)
    audited(database, SMALL, passed=False)
    published(database, SMALL)
    assert [builds.roll_back(database, "faq").id for _ in range(2)] == [second, first]
    with pytest.raises(InputError, match="stays live"):
        builds.roll_back(database, "faq")


def test_retention_keeps_the_live_build_and_the_one_before_it(database):
    numbers = [published(database, SMALL) for _ in range(6)]
    for _ in range(3):
        builds.roll_back(database, "faq")
    assert retention.retire(database, "faq", keep=2) == [numbers[0], numbers[3]]
    assert builds.roll_back(database, "faq").id == numbers[1]
    with pytest.raises(InputError, match="retired"):
        tables.read_graph(database, numbers[0])


def test_retention_spares_the_newest_blocked_build_and_one_that_may_be_running(database):
    killed, live = loaded(database, SMALL), published(database, SMALL)
    older, newer = (audited(database, SMALL, passed=False) for _ in range(2))
    running = loaded(database, SMALL)
    retention.retire(database, "faq", keep=2)
    assert states(database) == {
        killed: "failed",
        live: "published",
        older: "retired",
        newer: "blocked",
        running: "building",
    }
    assert retention.retire(database, "faq", keep=2) == []


def test_a_build_is_not_retired_under_its_reader(database, environment):
    oldest, *_ = (published(database, SMALL) for _ in range(3))
    with connect(environment) as reader, tables.reading(reader, oldest):
        assert retention.retire(database, "faq", keep=2) == []
    assert retention.retire(database, "faq", keep=2) == [oldest]


def test_readers_see_whole_builds_during_publish_rollback_and_retirement(database, environment):
    published(database, mentions_graph(4, 3, "#0"))
    done = threading.Event()

    def read():
        seen = set()
        with connect(environment) as reader:
            while not done.is_set():
                rows = reader.execute(
                    "SELECT n.label, c.text FROM graph_build.neighbours('faq', 'entity:용어000') n, "
                    "graph_build.entity_chunks('faq', n.id) c"
                ).fetchall()
                [mark] = {text.partition("#")[2] for row in rows for text in row}
                assert len(rows) == 11
                seen.add(mark)
        return seen

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for round_number in range(1, 25):
                published(database, mentions_graph(4, 3, f"#{round_number}"))
                if round_number % 3 == 0:
                    builds.roll_back(database, "faq")
                retention.retire(database, "faq", keep=2)
        finally:
            done.set()
    assert all(len(reader.result()) > 1 for reader in readers)


def test_sql_functions_cap_each_node_on_its_own(database):
    published(database, mentions_graph(100, 20))

    def rows(query):
        return database.execute(query).fetchall()

    strongest = rows("SELECT label, weight FROM graph_build.neighbours('faq', '용어001')")
    assert strongest == [(f"용어 {n:03}", (n + 1) / 40) for n in range(39, 9, -1)]
    for spelling in ("entity:용어001", "용어 001", "TERM1", "Ｔｅｒｍ１"):
        assert rows(f"SELECT label, weight FROM graph_build.neighbours('faq', '{spelling}')") == strongest
    assert rows(
        "SELECT seed, count(*) FROM unnest(ARRAY['용어001', '용어002']) seed, graph_build.neighbours('faq', seed, 5) "
        "GROUP BY seed ORDER BY seed"
    ) == [("용어001", 5), ("용어002", 5)]
    assert rows("SELECT weight FROM graph_build.chunk_entities('faq', 'chunk:00000')") == [
        (1 / n,) for n in range(1, 13)
    ]
    assert rows("SELECT id, text FROM graph_build.entity_chunks('faq', '용어007', 2)") == [
        ("chunk:00007", "본문"),
        ("chunk:00047", "본문"),
    ]
    assert rows("SELECT * FROM graph_build.neighbours('faq', '''; --')") == []
    with pytest.raises(psycopg.errors.NoDataFound, match="no published build"):
        rows("SELECT * FROM graph_build.neighbours('other', '용어001')")


def test_refreshing_statistics_cures_the_misestimate_of_a_new_build(database):
    statistics.refresh(database, published(database, mentions_graph(2000, 20), "old"))
    graph = mentions_graph(185, 22)
    number = loaded(database, graph)
    database.execute(tables.for_build("ALTER TABLE {edges} SET (autovacuum_enabled = off)", number))
    counts = graph.counts() | {"edges": graph.edges.height}

    stale = {plan.query: plan for plan in statistics.check_plans(database, number, counts)}
    assert stale["strongest MENTIONS of a target"].estimated == 1
    assert max(plan.error for plan in stale.values()) > 100

    statistics.refresh(database, number)
    assert max(plan.error for plan in statistics.check_plans(database, number, counts)) < 3


def test_a_database_from_a_newer_release_is_left_alone(database, environment):
    database.execute("INSERT INTO graph_build.migrations (name) VALUES ('9999_future.sql')")
    with pytest.raises(GraphBuildError, match="newer release"), connect(environment):
        pass


def test_many_first_connections_migrate_once(environment):
    def migrations(_):
        with connect(environment) as database:
            return database.execute("SELECT name FROM graph_build.migrations ORDER BY name").fetchall()

    with ThreadPoolExecutor(6) as pool:
        first, *others = pool.map(migrations, range(6))
    assert first[0] == ("0001_builds.sql",)
    assert others == [first] * 5


def test_a_role_that_may_only_read_can_read(database, environment, postgres):
    name = f"{database.info.user}_reader"
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN")
    database.execute(
        f"GRANT USAGE ON SCHEMA graph_build TO {name}; GRANT SELECT ON ALL TABLES IN SCHEMA graph_build TO {name}; "
        f"ALTER DEFAULT PRIVILEGES IN SCHEMA graph_build GRANT SELECT ON TABLES TO {name}"
    )
    number = published(database, SMALL)
    with connect(replace(environment, database_url=f"{environment.database_url}&user={name}")) as reader:
        assert reader.info.user == name
        assert tables.read_graph(reader, number).edges.equals(SMALL.edges)
        assert reader.execute("SELECT FROM graph_build.neighbours('faq', '용어001')").rowcount == 5


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@{}/db",
        "postgresql://me:x@hunter2@{}/db",
        "postgresql://me:hunter2/x@{}/db",
        "postgresql://me:hunter2%zz@{}/db",
        "mysql://me:hunter2@{}/db",
    ],
)
def test_a_failed_connection_never_shows_the_password(environment, dead_address, url):
    with (
        pytest.raises(GraphBuildError) as failure,
        connect(replace(environment, database_url=url.format(dead_address))),
    ):
        pass
    assert "GRAPH_BUILD_DATABASE_URL" in str(failure.value)
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("wrong", ["user=nobody", "dbname=nothing"])
def test_being_turned_away_is_not_worth_a_retry(environment, wrong):
    url = f"{environment.database_url}&{wrong}"
    with pytest.raises(GraphBuildError, match="refused") as failure, connect(replace(environment, database_url=url)):
        pass
    assert type(failure.value) is GraphBuildError
