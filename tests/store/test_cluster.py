import os
import signal
import subprocess
import sys
import time

import psycopg
import pytest

from graph_build.config import Environment
from graph_build.errors import GraphBuildError, ServiceError
from graph_build.store import cluster, keeper
from graph_build.store.cluster import private_cluster
from graph_build.store.database import connect

USER = """
import sys, pathlib
from graph_build.store.cluster import private_cluster
with private_cluster(pathlib.Path(sys.argv[1])) as url:
    print(url, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def home(tmp_path):
    return tmp_path / '내 문서 $HOME "자료" {1}' / ("깊은 폴더" * 12)


def start_user(home):
    return subprocess.Popen(
        [sys.executable, "-c", USER, home], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def server(home):
    return keeper.running_server(home / "postgres" / "data" / "postmaster.pid")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def value(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


@pytest.mark.parametrize("namespaces", [True, False])
def test_it_keeps_its_data_and_stops_with_its_user(home, monkeypatch, namespaces):
    if not namespaces:
        monkeypatch.setattr(cluster, "_has_user_namespaces", lambda: False)
    with private_cluster(home) as url, psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE kept AS SELECT '대출' AS term")
        _, sockets, _ = server(home)
        assert value(url, "SHOW listen_addresses") == ""
        assert sockets.stat().st_mode & 0o077 == 0
    assert server(home) is None
    assert not sockets.exists()
    with private_cluster(home) as url:
        assert value(url, "SELECT term FROM kept") == "대출"


def test_two_processes_share_it_until_the_last_has_gone(home):
    with start_user(home) as first, start_user(home) as second:
        url = first.stdout.readline().strip()
        assert second.stdout.readline().strip() == url
        first.communicate()
        assert value(url, "SELECT 1") == 1
    assert server(home) is None


def test_it_stops_when_its_last_user_is_killed(home):
    with start_user(home) as user:
        user.stdout.readline()
        _, sockets, _ = server(home)
        user.kill()
    wait_until(lambda: not sockets.exists())
    assert server(home) is None


def test_it_starts_again_after_the_server_was_killed(home):
    with private_cluster(home) as url:
        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE kept AS SELECT 7 AS n")
        os.kill(server(home)[0], signal.SIGKILL)
        wait_until(lambda: server(home) is None)
    with private_cluster(home) as url:
        assert value(url, "SELECT n FROM kept") == 7


def test_a_wrong_password_is_named_and_not_worth_a_retry(home):
    with private_cluster(home):
        pass
    (home / "postgres" / "data" / "pg_hba.conf").write_text("local all all scram-sha-256\n")
    with private_cluster(home) as url, pytest.raises(GraphBuildError, match="password authentication") as failure:
        connect(Environment(home, "", f"{url}&password=hunter2")).__enter__()
    assert type(failure.value) is GraphBuildError
    assert "hunter2" not in str(failure.value)


def test_a_home_that_cannot_be_written_names_the_way_out(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ServiceError, match="Set GRAPH_BUILD_HOME"), private_cluster(tmp_path / "file"):
        pass
