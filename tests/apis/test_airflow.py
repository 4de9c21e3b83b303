import subprocess
import sys

from graph_build.orchestration.local import LocalAirflow
from graph_build.store import builds, mirror, tables
from tests.apis.tools import SAMPLE, Built

pytest_plugins = ["tests.bolt_server"]


def test_the_dag_builds_and_mirrors_an_api_graph(
    environment, database, tmp_path, monkeypatch, neo4j_url, neo4j_collection
):
    monkeypatch.setenv("GRAPH_BUILD_NEO4J_URL", neo4j_url)
    config = tmp_path / "graph-build.toml"
    config.write_text(
        f"[collections.{neo4j_collection}]\nkind = 'api'\nsources = '{SAMPLE}'\nshards = 2", encoding="utf-8"
    )
    airflow = LocalAirflow(environment.home / "airflow", config, print)
    for arguments in ("db", "migrate"), ("dags", "test", f"graph_build_{neo4j_collection}"):
        line = [sys.executable, "-m", "airflow", *arguments]
        subprocess.run(line, env=airflow.variables(), capture_output=True, timeout=600, check=True)
    live = builds.require_live(database, neo4j_collection)
    assert (
        tables.read_graph(database, live.id)
        .edges.select("source", "target", "kind", "weight")
        .equals(Built(SAMPLE).graph.edges.drop("properties"))
    )
    assert mirror.is_current(neo4j_url, neo4j_collection, live.id, live.fingerprint)
