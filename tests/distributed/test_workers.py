import contextlib
import ipaddress
import json
import os
import subprocess

import psutil
import pytest

from tests.distributed.conftest import PYTHON

pytestmark = pytest.mark.distributed
DAG = "graph_build_bank"


def run_dag(cluster, run):
    """Returns, for each worker, the shards whose task logs it holds."""
    cluster.run("operator", PYTHON / "airflow", "dags", "trigger", DAG, "--run-id", run)
    ended = f"SELECT state FROM dag_run WHERE run_id = '{run}' AND state IN ('success', 'failed')"
    state = cluster.wait_for("end of the DAG run", lambda: cluster.query(ended))
    tasks = cluster.query(f"SELECT task_id, state, try_number FROM task_instance WHERE run_id = '{run}'")
    assert state == [("success",)], f"{tasks}. The logs are in {cluster.folder}."
    assert max(tries for *_, tries in tasks) == 1
    logs = f"airflow/logs/dag_id={DAG}/run_id={run}/task_id=analyse/map_index=*"
    return [
        {int(path.name.partition("=")[2]) for path in (cluster.folder / worker).glob(logs)}
        for worker in ("worker-1", "worker-2")
    ]


def assert_export_equals_the_clis(cluster, name):
    """The CLI builds from nothing, in one process, with a database and a work folder of its own."""
    home = cluster.folder / name
    alone = {"PATH": os.environ["PATH"], "HOME": str(home), "GRAPH_BUILD_HOME": str(home)}
    for arguments in (("build", "--collection", "bank"), ("export", "bank", "--out", home / "cli")):
        subprocess.run([PYTHON / "graph-build", *arguments], cwd=cluster.folder, env=alone, check=True)
    cluster.run("operator", PYTHON / "graph-build", "export", "bank", "--out", home / "workers")
    for file in ("nodes.jsonl", "edges.jsonl"):
        expected = (home / "cli" / file).read_bytes()
        assert expected.count(b"\n") > 500
        assert (home / "workers" / file).read_bytes() == expected
    return (home / "workers" / "nodes.jsonl").read_text(encoding="utf-8")


def test_two_workers_that_share_only_s3_build_what_the_cli_builds(cluster):
    cluster.run("operator", PYTHON / "airflow", "dags", "unpause", DAG)
    first, second = run_dag(cluster, "first")
    assert first
    assert second
    assert sorted([*first, *second]) == [0, 1, 2, 3]
    assert "해저케이블" not in assert_export_equals_the_clis(cluster, "first")
    assert cluster.s3("s3.find('graph-build/work/cache/bank')")
    assert not list(cluster.folder.glob("worker-*/**/*.parquet"))

    # The next night starts from the cache in S3.
    source = cluster.folder / "faq.csv"
    source.write_bytes(source.read_bytes().replace("수수료".encode(), "해저케이블".encode(), 1))
    run_dag(cluster, "edited")
    assert "해저케이블" in assert_export_equals_the_clis(cluster, "edited")

    assert run_dag(cluster, "unchanged") == [set(), set()]
    status = json.loads(cluster.run("operator", PYTHON / "graph-build", "status", "bank", "--json"))
    assert len(status["builds"]) == 2
    assert cluster.s3("s3.find('graph-build/work/runs')") == []


def test_every_socket_is_on_loopback(cluster):
    addresses = set()
    for process in cluster.family():
        with contextlib.suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            addresses |= {end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end}
    assert addresses
    assert [ip for ip in addresses if not ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback] == []
