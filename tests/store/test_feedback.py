import shutil
import unicodedata

import polars as pl
import pytest

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.graph import EDGES, NODES, Graph
from graph_build.history import Check
from graph_build.store import builds, feedback, retention, tables
from graph_build.store import database as connection
from tests.product import command, json_of
from tests.store.stored import mentions_graph, published

IDS = ['GET /a/{id}, "b"\\', "NULL", "plot", "날씨"]


def publish(database, name="tools", kind="api"):
    nodes = [(f"api:{label}", "Api", label, False, "{}") for label in IDS] + [("p", "Parameter", "page", False, "{}")]
    build = builds.begin(database, Collection(name=name, kind=kind), "fingerprint", builds.live(database, name))
    tables.load(database, build.id, Graph(pl.DataFrame(nodes, NODES, orient="row"), EDGES.to_frame()))
    builds.record_audit(database, build.id, [Check(name="rows", severity="blocking", passed=True, observed=1)])
    builds.publish(database, name, build.id)


def test_feedback_is_counted_sorted_and_outlives_the_build_it_was_given_on(database):
    publish(database)
    publish(database, "other")
    for used, worked in [(IDS[2:], True), (IDS[:2], True), (IDS[2:], False), (IDS[:1:-1], True)]:
        feedback.record(database, "tools", used, worked)
    feedback.record(database, "tools", ["plot", unicodedata.normalize("NFD", "날씨")], True)
    for _ in range(3):
        publish(database)
    assert 1 in retention.retire(database, "tools", 2)
    assert feedback.read(database, "tools", "api").rows() == [
        (IDS[:2], True, 1),
        (["plot", "날씨"], False, 1),
        (["plot", "날씨"], True, 2),
        (["날씨", "plot"], True, 1),
    ]
    assert feedback.read(database, "other", "api").is_empty()
    assert feedback.read(database, "tools", "skills").is_empty()


def test_wrong_feedback_is_refused_and_not_stored(database):
    publish(database)
    published(database, mentions_graph(2, 2))
    for name, used, message in [
        ("nowhere", IDS, "no collection"),
        ("faq", IDS, "of kind faq"),
        ("tools", ["plot"], "at least two"),
        ("tools", ["plot", "plot"], "at least two"),
        ("tools", IDS * 51, "at most 200"),
        ("tools", ["날씨", "plots"], 'Did you mean "plot"'),
        ("tools", ["plot", "page"], 'no "page"'),
        ("tools", ["plot", "\0\ud800"], "has no"),
    ]:
        with pytest.raises(InputError, match=message):
            feedback.record(database, name, used, True)
    assert connection.scalar(database, "SELECT count(*) FROM graph_build.feedback") == 0


def test_command_records_ids_or_a_whole_file_and_nothing_of_a_wrong_file(database, tmp_path):
    publish(database)
    good = '{"used": ["plot", "날씨"], "worked": true}\r\n'
    for bad in ['{"used": ["plot", "날씨"], "workd": false}', '{"used": ["plot", "x"], "worked": true}', "[" * 9999]:
        (tmp_path / "uses.jsonl").write_bytes((good + bad).encode())
        refused = command("feedback", "tools", "--file", "uses.jsonl")
        assert (refused.returncode, refused.stderr.partition(":")[0]) == (2, "uses.jsonl, line 2")
    (tmp_path / "uses.jsonl").write_bytes(f"{good}\r\n{good}".encode("utf-8-sig"))
    assert json_of("feedback", "tools", "--file", "uses.jsonl")["recorded"] == 2
    assert json_of("feedback", "tools", "NULL", "plot", "--failed")["recorded"] == 1
    assert feedback.read(database, "tools", "api").rows() == [(["NULL", "plot"], False, 1), (["plot", "날씨"], True, 2)]


def test_database_from_before_feedback_upgrades_with_its_live_build_whole(environment, checkout, tmp_path, monkeypatch):
    earlier = shutil.copytree(checkout / "sql", tmp_path / "sql")
    for migration in sorted((earlier / "migrations").iterdir())[2:]:
        migration.unlink()
    indexes = earlier / "queries" / "index_tables.sql"
    indexes.write_text("".join(line for line in indexes.read_text().splitlines(True) if "spellings" not in line))
    graph = mentions_graph(3, 2)
    with monkeypatch.context() as patch:
        patch.setattr(connection, "_SQL", earlier)
        with connection.connect(environment) as database:
            assert connection.scalar(database, "SELECT to_regclass('graph_build.feedback')") is None
            publish(database)
            number = published(database, graph)
            before = builds.require_live(database, "faq"), tables.read_graph(database, number)
    with connection.connect(environment) as database:
        after = tables.read_graph(database, number)
        assert builds.require_live(database, "faq") == before[0]
        assert after.nodes.equals(before[1].nodes) and after.edges.equals(before[1].edges)
        for name in ("용어 000", "term0"):
            assert database.execute("SELECT * FROM graph_build.neighbours('faq', %s)", [name]).rowcount == 3
        feedback.record(database, "tools", IDS, True)
        assert feedback.read(database, "tools", "api").rows() == [(IDS, True, 1)]
