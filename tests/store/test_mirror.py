import io
import itertools
import logging
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
import uuid
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from neo4j.debug import Watcher

from graph_build.errors import InputError, ServiceError
from graph_build.store import bolt, mirror
from graph_build.store.export import export
from graph_build.store.mirror import MirrorReport, is_current, sync
from tests.store.graphs import FAQ, FAQ_EDGES, FAQ_NODES, graphs, make_graph

pytest_plugins = ["tests.bolt_server"]

# Against FAQ: one node edited, one gone, one new; one edge reweighted, two gone, one new.
EDITED = make_graph(
    [*FAQ_NODES[:2], ("entity:금리", "Entity", "금리", True, {}), ("entity:한도", "Entity", "한도", False, {})],
    [
        FAQ_EDGES[0],
        ("chunk:1#0", "entity:금리", "MENTIONS", 0.5, None),
        ("chunk:1#0", "entity:한도", "MENTIONS", 0.5, None),
    ],
)


class Mirror:
    """A collection in the test server."""

    def __init__(self, url, cypher, name):
        self.url, self._cypher, self.name = url, cypher, name

    def beside(self, suffix):
        return Mirror(self.url, self._cypher, f"{self.name}-{suffix}")

    def sync(self, graph, build=1):
        return sync(graph, url=self.url, collection=self.name, build=build, fingerprint=f"f{build}")

    def is_current(self, build=1):
        return is_current(self.url, self.name, build, f"f{build}")

    def cypher(self, statement):
        return self._cypher(statement, c=self.name)

    def node(self, id, then):
        return self.cypher(f"MATCH (n:GraphBuild {{_collection: $c, _id: '{id}'}}) {then}")

    def held(self):
        nodes = self.cypher("MATCH (n:GraphBuild {_collection: $c}) RETURN n._id, labels(n), properties(n)")
        edges = self.cypher(
            "MATCH (a:GraphBuild {_collection: $c})-[r]->(b) RETURN a._id, b._id, type(r), properties(r)"
        )
        for *_, properties in nodes + edges:
            properties.pop("_collection", None)
        return {id: (set(labels), rest) for id, labels, rest in nodes}, sorted(edges, key=lambda edge: edge[:3])


@pytest.fixture
def ours(neo4j_url, cypher, neo4j_collection):
    return Mirror(neo4j_url, cypher, neo4j_collection)


def fresh(ours, graph):
    """What a first sync of the graph writes."""
    other = ours.beside(uuid.uuid4().hex)
    other.sync(graph)
    return other.held()


def test_first_sync_writes_the_graph_and_its_marker(ours):
    assert not ours.is_current()
    assert ours.sync(FAQ) == MirrorReport(nodes_written=4, edges_written=4)
    nodes, edges = ours.held()
    assert nodes["entity:대출"] == (
        {"GraphBuild", "Entity"},
        {"_id": "entity:대출", "_kind": "Entity", "_keys": ["label", "frequency", "hub", "shape"]}
        | {"label": "대출", "frequency": 9, "hub": True, "shape": '{"깊이": 1}'},
    )
    assert nodes["entity:금리"][1]["spellings"] == ["금리", "금; 리"]
    assert edges[:2] == [
        ["chunk:1#0", "entity:금리", "MENTIONS", {"weight": 0.000001, "count": 2, "_keys": ["count"]}],
        ["chunk:1#0", "entity:대출", "MENTIONS", {"weight": 0.25}],
    ]
    assert ours.cypher("MATCH (m:GraphBuildMirror {collection: $c}) RETURN m.build, m.complete") == [[1, True]]
    assert ours.is_current()
    assert not ours.is_current(2)
    assert not is_current(ours.url, ours.name, 1, "the same number, from another PostgreSQL")


def test_only_the_difference_is_written_and_a_rollback_restores_all(ours):
    ours.sync(FAQ)
    before = ours.held()
    assert ours.sync(FAQ) == MirrorReport()
    assert ours.sync(EDITED, 2) == MirrorReport(nodes_written=2, nodes_deleted=1, edges_written=2, edges_deleted=2)
    assert ours.held() == fresh(ours, EDITED)
    ours.sync(FAQ)
    assert ours.held() == before
    assert (ours.is_current(1), ours.is_current(2)) == (True, False)


def test_collections_with_the_same_ids_leave_each_other_alone(ours):
    other = ours.beside("other")
    other.sync(FAQ)
    before = other.held()
    ours.sync(FAQ)
    ours.sync(make_graph([]), 2)
    assert ours.held() == ({}, [])
    assert other.held() == before
    assert other.is_current()


@settings(max_examples=25)
@given(before=graphs(st.sampled_from("abcd")), after=graphs(st.sampled_from("abcd")))
def test_any_graph_after_any_other_equals_a_first_sync(ours, before, after):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mirror, "BATCH_NODES", 2)
        patch.setattr(bolt, "TRANSACTION_ROWS", 2)
        ours.sync(before)
        ours.sync(after)
    assert ours.sync(after) == MirrorReport()
    assert ours.held() == fresh(ours, after)


def read_as_the_importer_does(folder, option):
    parsers = {"long": int, "double": float, "boolean": lambda cell: cell == "true"}
    for argument in (folder / "import.args").read_text().split():
        if argument.startswith(option):
            for row in pl.read_csv(folder / argument.removeprefix(option), infer_schema=False).iter_rows(named=True):
                values = {}
                for header, cell in row.items():
                    name, _, type = header.rpartition(":")
                    parse = parsers.get(type.removesuffix("[]"), str)
                    if cell is not None:
                        values[name or type] = list(map(parse, cell.split("\x1f"))) if "[]" in type else parse(cell)
                yield values


@settings(max_examples=25)
@given(graph=graphs())
def test_importer_files_hold_what_the_mirror_writes(ours, graph):
    with tempfile.TemporaryDirectory() as folder:
        export(graph, "neo4j", Path(folder))
        nodes, edges = (list(read_as_the_importer_does(Path(folder), o)) for o in ("--nodes=", "--relationships="))
    nodes = {node["_id"]: (set(node.pop("LABEL").split("\x1f")), node) for node in nodes}
    edges = [[edge.pop("START_ID"), edge.pop("END_ID"), edge.pop("TYPE"), edge] for edge in edges]
    assert (nodes, sorted(edges, key=lambda edge: edge[:3])) == fresh(ours, graph)


def test_a_users_nodes_labels_properties_and_relationships_survive(ours):
    ours.sync(FAQ)
    ours.cypher("CREATE (:Entity {collection: $c, _id: 'entity:대출', label: 'mine'})")
    ours.node("entity:금리", "SET n.rank = 7 SET n:Reviewed")
    ours.node("entity:금리", "MATCH (n)<-[r:MENTIONS]-(c) SET r.seen = true CREATE (c)-[:MENTIONS {weight: 9}]->(n)")
    assert ours.is_current()
    ours.sync(EDITED, 2)
    assert ours.cypher("MATCH (n:Entity {collection: $c}) RETURN n.label") == [["mine"]]
    assert ours.node("entity:금리", "RETURN n.rank, n:Reviewed, n.hub, n.frequency") == [[7, True, True, None]]
    mentions = ours.node("entity:금리", "MATCH (n)<-[r:MENTIONS]-() RETURN r.weight, r.seen, r.count ORDER BY r.weight")
    assert mentions == [[0.5, True, None], [9, None, None]]


@pytest.mark.parametrize(
    ("attach", "find", "detach"),
    [
        ("SET n.rank = 7", "WHERE n.rank = 7", "REMOVE n.rank"),
        ("SET n:Reviewed", "WHERE n:Reviewed", "REMOVE n:Reviewed"),
        ("CREATE (:Note {collection: $c})-[:ABOUT]->(n)", "MATCH (:Note)-->(n)", "MATCH (n)-[r:ABOUT]-() DELETE r"),
    ],
)
def test_a_deleted_node_stays_as_a_stub_while_it_carries_something_of_a_users(ours, attach, find, detach):
    ours.sync(FAQ)
    ours.node("entity:대출", attach)
    assert ours.sync(EDITED, 2).nodes_retired == 1
    assert ours.is_current(2)
    state = f"{find} RETURN n:GraphBuildRetired, n:Entity, n.label"
    assert ours.node("entity:대출", state) == [[True, False, None]]
    assert ours.sync(EDITED, 2) == MirrorReport()
    ours.sync(FAQ)
    assert ours.node("entity:대출", state) == [[False, True, "대출"]]
    ours.sync(EDITED, 2)
    ours.node("entity:대출", detach)
    assert ours.sync(EDITED, 2) == MirrorReport(nodes_deleted=1)


@pytest.mark.parametrize(
    ("damage", "noticed"),
    [
        ("DETACH DELETE n", True),
        ("MATCH (n)-[r]->() DELETE r", True),
        ("MATCH (n)-[r]->(b) CREATE (n)-[:CO_OCCURS {_collection: $c, weight: 0.5}]->(b)", True),
        ("SET n.frequency = 2.0", False),
        ("REMOVE n.label", False),
        ("REMOVE n:Entity", False),
        ("MATCH (n)-[r]->() SET r.weight = 0.1", False),
        ("MATCH (n)-[r]->() REMOVE r.weight", False),
    ],
)
def test_damage_done_by_hand_is_repaired(ours, damage, noticed):
    ours.sync(FAQ)
    before = ours.held()
    ours.node("entity:금리", damage)
    assert ours.is_current() is not noticed
    assert ours.sync(FAQ) != MirrorReport()
    assert ours.held() == before


def test_a_sync_cut_off_after_any_statement_is_marked_so_and_heals(ours, monkeypatch):
    ours.sync(FAQ)
    before, after, run = ours.held(), fresh(ours, EDITED), bolt.Bolt.run
    for allowed in itertools.count(3):
        left = iter(range(allowed))

        def run_some(*arguments, left=left, **parameters):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return run(*arguments, **parameters)

        with monkeypatch.context() as patch:
            patch.setattr(bolt.Bolt, "run", run_some)
            try:
                ours.sync(EDITED, 2)
                break
            except KeyboardInterrupt:
                pass
        assert (ours.is_current(1), ours.is_current(2)) == (False, False)
        if allowed % 2:
            ours.sync(EDITED, 2)
            assert ours.held() == after
        ours.sync(FAQ)
        assert ours.held() == before
    assert allowed > 12


def test_a_sync_killed_inside_a_transaction_heals(ours):
    script = """
import os, sys, neo4j
from graph_build.store.mirror import sync
from tests.store.graphs import FAQ
values = neo4j.Result.values
def die_before_commit(result):
    rows = values(result)
    if "CREATE (a)" in result.consume().query:
        os.kill(os.getpid(), 9)
    return rows
neo4j.Result.values = die_before_commit
sync(FAQ, url=input(), collection=sys.argv[1], build=1, fingerprint="f1")
"""
    command = [sys.executable, "-c", script, ours.name]
    assert (
        subprocess.run(command, input=ours.url, text=True, cwd=Path(__file__).parents[2]).returncode == -signal.SIGKILL
    )
    assert not ours.is_current()
    assert ours.sync(FAQ) == MirrorReport(edges_written=4)
    assert ours.held() == fresh(ours, FAQ)


def test_counts_that_disagree_fail_the_sync(ours, monkeypatch):
    monkeypatch.setattr(mirror, "_refresh_statistics", lambda _: ours.node("document:1", "DETACH DELETE n"))
    with pytest.raises(ServiceError, match=r"holds 3 nodes and 3 edges .* has 4 and 4"):
        ours.sync(FAQ)
    assert not ours.is_current()


@pytest.mark.parametrize("offered", [True, False])
def test_statistics_are_refreshed_before_counting_or_their_lack_is_logged(ours, offered, monkeypatch, caplog):
    # The test double has no such procedure, so its two statements are answered here.
    answers = {"can_refresh_statistics": [["db.prepareForReplanning"]] * offered, "refresh_statistics": []}
    names, run = [], bolt.Bolt.run

    def record(self, name, *arguments, **parameters):
        names.append(name)
        return answers[name] if name in answers else run(self, name, *arguments, **parameters)

    monkeypatch.setattr(bolt.Bolt, "run", record)
    ours.sync(FAQ)
    assert (names[-4:] == ["refresh_statistics", "count_nodes", "count_edges", "write_marker"]) is offered
    assert ("db.prepareForReplanning" in caplog.text) is not offered


def test_a_kind_cannot_end_its_quotes(ours):
    with pytest.raises(InputError, match="backticks"):
        ours.sync(make_graph([("a", "A`B", "a", False, {})]))


def test_the_password_is_in_no_log_of_a_routed_sync(ours):
    address, log = bolt.parse_url(ours.url), io.StringIO()
    with Watcher("neo4j", default_level=logging.DEBUG, default_out=log):
        sync(FAQ, url=ours.url.replace("bolt", "neo4j", 1), collection=ours.name, build=1, fingerprint="f1")
    assert "ROUTE" in log.getvalue()
    assert address.auth[1] not in log.getvalue()


def failure(url, kind, caplog):
    """The message, after checking that the password hunter2 is neither in the traceback nor in a log."""
    with caplog.at_level(logging.DEBUG), pytest.raises(kind) as caught:
        sync(FAQ, url=url, collection="none", build=1, fingerprint="f")
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + caplog.text
    return str(caught.value)


def test_a_wrong_password_or_database_is_bad_input(neo4j_url, caplog):
    scheme, _, place = bolt.parse_url(neo4j_url).uri.partition("://")
    assert "user name or password" in failure(f"{scheme}://nobody:hunter2@{place}", InputError, caplog)
    url = neo4j_url[: neo4j_url.rindex(place)] + f"{place}/absent"
    assert "no database 'absent'" in failure(url, InputError, caplog)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j", "neo4j+s"])
@pytest.mark.parametrize("silent", [False, True])
def test_a_server_that_is_down_or_silent_is_a_service_error(scheme, silent, caplog, monkeypatch):
    monkeypatch.setattr(bolt, "PATIENCE_SECONDS", 0.2)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if silent:
            server.listen()
        place = f"127.0.0.1:{server.getsockname()[1]}"
        assert place in failure(f"{scheme}://neo4j:hunter2@{place}", ServiceError, caplog)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "host:7687",
        "http://neo4j:hunter2@host:7474",
        "neo4j://neo4j:hunter2",
        "neo4j://neo4j:hunter2@",
        "neo4j://neo4j:hunter2@host:port",
        "neo4j://neo4j:hunter2@[::1",
        "neo4j://neo4j:hunter2@a..b",
        "neo4j://neo4j:12/hunter2@host",
        "neo4j://neo4j:12?hunter2@host",
        "neo4j://neo4j:12#hunter2@host",
        "neo4j://neo4j:hunter2%ff@host",
        "neo4j://hunter2@host",
        "neo4j://host?password=hunter2",
    ],
)
def test_a_malformed_url_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="GRAPH_BUILD_NEO4J_URL is not understood") as caught:
        bolt.parse_url(url)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("neo4j://host", ("neo4j://host", None, None)),
        ("bolt+ssc://me:p@ss:w@[::1]:7688/", ("bolt+ssc://[::1]:7688", ("me", "p@ss:w"), None)),
        ("neo4j+s://a%40b:%EC%95%94%2F+@host:7687/faq", ("neo4j+s://host:7687", ("a@b", "암/+"), "faq")),
    ],
)
def test_a_url_gives_address_credentials_and_database(url, parts):
    assert bolt.parse_url(url) == bolt.Address(*parts)
