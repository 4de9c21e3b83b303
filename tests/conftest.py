import os
import socket
import uuid
from pathlib import Path

import psycopg
import pytest
from hypothesis import HealthCheck, Phase, settings

from graph_build.config import Environment
from graph_build.store.cluster import private_cluster
from graph_build.store.database import connect

pytest_plugins = ["tests.bolt_server", "tests.browser"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
    # Shrinking an example that builds a graph takes minutes.
    phases=[Phase.explicit, Phase.generate],
)
settings.load_profile("seeded")

# No test may reach the database, the mirror or the alert channels of whoever runs it.
for name in list(os.environ):
    if name.startswith(("GRAPH_BUILD_", "AIRFLOW")) and not name.startswith("GRAPH_BUILD_TEST_"):
        del os.environ[name]


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """The superuser's URL of a real server."""
    with private_cluster(tmp_path_factory.mktemp("server")) as url:
        yield url


def new_database(postgres):
    """The URL of an empty database, as an owner who is not a superuser."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN")
        admin.execute(f"CREATE DATABASE {name} OWNER {name}")
    return postgres.replace("graph_build@/postgres", f"{name}@/{name}")


@pytest.fixture
def environment(postgres, tmp_path, monkeypatch):
    """A home and a database of the test's own, for this process and for those that it starts."""
    monkeypatch.setenv("GRAPH_BUILD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GRAPH_BUILD_DATABASE_URL", new_database(postgres))
    monkeypatch.chdir(tmp_path)
    return Environment.read()


@pytest.fixture
def database(environment):
    with connect(environment) as connection:
        yield connection


@pytest.fixture
def dead_address():
    """A port of our own that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield "{}:{}".format(*held.getsockname())


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parent.parent
