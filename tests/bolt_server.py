"""A Bolt server for tests: ArcadeDB's on loopback, or the Neo4j that GRAPH_BUILD_TEST_NEO4J_URL names.

`pytest_plugins = ["tests.bolt_server"]` gives a test module these fixtures, and all modules one server.
The tests write only to collections with names of their own, and delete those.
"""

import os
import socket
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

# With characters that a URL must encode.
PASSWORD = "s3cret/p@ss#word"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def running(folder):
    """Yields the URL and the process id of a server that keeps its files in the folder."""
    bolt_port, http_port = free_ports(2)
    command = [sys.executable, "-P", __file__, str(bolt_port), str(http_port)]
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as server,
    ):
        assert server.stdout.readline() == b"ready\n", (folder / "server.log").read_text()
        yield f"bolt://root:{quote(PASSWORD, safe='')}@127.0.0.1:{bolt_port}/graphs", server.pid


@pytest.fixture(scope="session")
def neo4j_url(tmp_path_factory):
    if url := os.environ.get("GRAPH_BUILD_TEST_NEO4J_URL"):
        yield url
    else:
        with running(tmp_path_factory.mktemp("bolt")) as (url, _):
            yield url


@pytest.fixture(scope="session")
def cypher(neo4j_url):
    """Runs a statement as a user would, and returns its rows as lists."""
    import neo4j

    from graph_build.store.bolt import parse_url

    address = parse_url(neo4j_url)
    with neo4j.GraphDatabase.driver(address.uri, auth=address.auth, telemetry_disabled=True) as driver:

        def run(statement, **parameters):
            return [list(row) for row in driver.execute_query(statement, parameters, database_=address.database)[0]]

        yield run


@pytest.fixture
def neo4j_collection(cypher):
    """A new collection name. Nodes whose _collection or collection starts with it are deleted afterwards."""
    name = f"test-{uuid.uuid4().hex}"
    yield name
    cypher(
        "MATCH (n) WHERE n._collection STARTS WITH $name OR n.collection STARTS WITH $name DETACH DELETE n", name=name
    )


def _serve(bolt_port, http_port):
    """Runs until standard input closes, as it does however the tests end."""
    from arcadedb_embedded import ArcadeDBServer

    signal = os.dup(1)
    os.dup2(2, 1)
    config = {
        "host": "127.0.0.1",
        "http_port": http_port,
        "bolt_port": bolt_port,
        "bolt_defaultDatabase": "graphs",
        "server_plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
    }
    # The optimising compiler costs more than it saves in so short a life.
    jvm = {"heap_size": "2g", "jvm_args": "-XX:TieredStopAtLevel=1"}
    server = ArcadeDBServer(str(Path("data").absolute()), PASSWORD, config=config, jvm_kwargs=jvm)
    server.start()
    server.create_database("graphs")
    os.write(signal, b"ready\n")
    sys.stdin.read()
    server.stop()
    os._exit(0)


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
