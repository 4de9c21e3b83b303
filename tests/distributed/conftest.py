"""Airflow with two Celery workers, Redis, PostgreSQL and S3, all on loopback."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import time
from pathlib import Path

import psutil
import psycopg
import pytest

from graph_build.orchestration.names import BUNDLES
from graph_build.store.cluster import private_cluster
from tests.bolt_server import free_ports

ROOT = Path(__file__).parents[2]
INSTALLED = ROOT / ".venv" / "distributed"
PYTHON, PROGRAMS = INSTALLED / "python" / "bin", INSTALLED / "programs" / "bin"
PATIENCE_SECONDS = 300


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        # Nothing that could name a real service is inherited.
        self.variables = {"PATH": f"{PYTHON}:{os.defpath}", "LANG": "C.UTF-8"}

    def _as_machine(self, name):
        """Each name stands for a machine, with folders of its own."""
        home = self.folder / name
        home.mkdir(exist_ok=True)
        own = {"HOME": str(home), "GRAPH_BUILD_HOME": str(home / "graph-build"), "AIRFLOW_HOME": str(home / "airflow")}
        return {"cwd": home, "env": self.variables | own, "stdin": subprocess.DEVNULL}

    def run(self, name, *command):
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, **self._as_machine(name)
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self, name, *command):
        with (self.folder / f"{name}.log").open("wb") as log:
            self.processes[name] = subprocess.Popen(
                command, stdout=log, stderr=log, start_new_session=True, **self._as_machine(name)
            )

    def log(self, name):
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def wait_for(self, what, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            for name, process in self.processes.items():
                assert process.poll() is None, f"{name} ended:\n{self.log(name)[-3000:]}"
            assert time.monotonic() < deadline, f"No {what}. The logs are in {self.folder}."
            time.sleep(0.3)
        return result

    def family(self):
        parents = [psutil.Process(process.pid) for process in self.processes.values() if process.poll() is None]
        return parents + [child for parent in parents for child in parent.children(recursive=True)]

    def stop(self):
        for process in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        for process in self.processes.values():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def query(self, statement):
        """Asks Airflow's own database."""
        url = self.variables["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"].replace("+psycopg", "")
        with psycopg.connect(url) as database:
            return database.execute(statement).fetchall()

    def s3(self, expression):
        """Evaluates an expression in which `s3` is the file system."""
        script = f"import json, s3fs; s3 = s3fs.S3FileSystem(); print(json.dumps({expression}))"
        return json.loads(self.run("operator", PYTHON / "python", "-c", script))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start_s3(cluster):
    names = [f"{part}.port{grpc}" for part in ("master", "volume", "filer", "s3") for grpc in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    # seaweedfs makes these its administrator's keys.
    cluster.variables |= {
        "AWS_ACCESS_KEY_ID": "graph-build",
        "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "GRAPH_BUILD_WORK_URL": "s3://graph-build/work",
    }
    options = "-dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -s3 -s3.port.iceberg=0 -volume.max=32"
    options += (
        " -master.volumeSizeLimitMB=64 -volume.minFreeSpace=0 -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
    )
    cluster.start("s3", PROGRAMS / "weed", "server", *options.split(), *(f"-{name}={n}" for name, n in ports.items()))
    return ports["s3.port"]


def start_airflow(cluster, postgres):
    api, redis = free_ports(2)
    cluster.start("redis", PROGRAMS / "redis-server", "--bind", "127.0.0.1", "--port", str(redis), "--save", "")
    cluster.variables |= {
        "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__HOSTNAME_CALLABLE": "socket.gethostname",  # the default asks DNS
        "AIRFLOW__CELERY__BROKER_URL": f"redis://127.0.0.1:{redis}/0",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": postgres.replace("postgresql:", "postgresql+psycopg:"),
        "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": BUNDLES,
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__API__PORT": str(api),
        "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{api}",
        "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_hex(32),
    }
    cluster.run("operator", PYTHON / "airflow", "db", "migrate")
    cluster.start("api-server", PYTHON / "airflow", "api-server")
    cluster.start("dag-processor", PYTHON / "airflow", "dag-processor")
    # Log servers would listen on every interface.
    cluster.start("scheduler", PYTHON / "airflow", "scheduler", "--skip-serve-logs")
    for name in ("worker-1", "worker-2"):
        options = ("--skip-serve-logs", "--concurrency=1", f"--celery-hostname={name}")
        cluster.start(name, PYTHON / "airflow", "celery", "worker", *options)
    cluster.wait_for("API server", lambda: is_listening(api))
    cluster.wait_for("workers", lambda: all(" ready." in cluster.log(name) for name in ("worker-1", "worker-2")))
    cluster.wait_for("DAG", lambda: cluster.query("SELECT 1 FROM serialized_dag WHERE dag_id = 'graph_build_bank'"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    assert (PYTHON / "airflow").exists(), "Run .ci/install-distributed first."
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "faq.csv").write_bytes((ROOT / "samples" / "faq.csv").read_bytes())
    (folder / "graph-build.toml").write_text(
        '[collections.bank]\nsources = "faq.csv"\nshards = 4\nschedule = "manual"\n'
    )
    cluster = Cluster(folder)
    with private_cluster(folder) as postgres, contextlib.ExitStack() as stack:
        stack.callback(cluster.stop)
        with psycopg.connect(postgres, autocommit=True) as database:
            database.execute("CREATE DATABASE airflow")
        cluster.variables |= {
            "GRAPH_BUILD_CONFIG": str(folder / "graph-build.toml"),
            "GRAPH_BUILD_DATABASE_URL": postgres,
        }
        s3 = start_s3(cluster)
        start_airflow(cluster, postgres.replace("/postgres?", "/airflow?"))
        cluster.wait_for("S3", lambda: is_listening(s3))
        cluster.s3("s3.mkdir('graph-build')")
        yield cluster
