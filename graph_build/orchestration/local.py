"""A local Airflow of our own, on loopback only. `airflow standalone` would serve its logs on every interface."""

import contextlib
import json
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from graph_build.errors import GraphBuildError, InputError, ServiceError
from graph_build.orchestration import names

HOST = "127.0.0.1"
COMPONENTS = (("api-server",), ("scheduler", "--skip-serve-logs"), ("dag-processor",))
SECONDS_TO_START = 300
SECONDS_TO_STOP = 20


@dataclass(frozen=True)
class LocalAirflow:
    home: Path
    config: Path
    say: Callable[[str], None]

    def variables(self, port: int = 8080) -> dict[str, str]:
        """The user's own Airflow settings are left out, so that this never migrates or runs in a real installation."""
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW__", "AIRFLOW_CONFIG"))
        }
        return inherited | {
            "GRAPH_BUILD_CONFIG": str(self.config),
            "GRAPH_BUILD_HOME": str(self.home.parent),
            "AIRFLOW_HOME": str(self.home),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
            "AIRFLOW__CORE__PARALLELISM": str(max(2, os.cpu_count() or 1)),
            "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": names.BUNDLES,
            "AIRFLOW__API__HOST": HOST,
            "AIRFLOW__API__PORT": str(port),
            "AIRFLOW__API__BASE_URL": f"http://{HOST}:{port}",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self.home / "passwords.json"),
        }

    def prepare(self) -> None:
        """Creates or upgrades Airflow's own database, once for each version of Airflow."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        done = self.home / f"migrated-{version('apache-airflow-core')}"
        if not done.exists():
            self.say("Setting up Airflow's own database...")
            if self._start("setup", "db", "migrate").wait():
                raise ServiceError(f"Airflow could not set up its database. See {self.home / 'setup.log'}.")
            done.touch()

    def run_once(self, collection: str, observer: Callable[[str, int, int], None]) -> GraphBuildError | None:
        """Runs a collection's DAG to its end. Returns its failure, if any."""
        self.prepare()
        log = self.home / "run.log"
        self.say(f"Running the DAG {names.dag_id(collection)}. Its log is {log}.")
        observer("airflow", 0, 0)
        _end_as_on_ctrl_c()
        # Airflow would take Ctrl-C for the failure of one task, and retry it. A build can be killed at any point.
        process = self._start("run", "dags", "test", names.dag_id(collection), own_group=True)
        try:
            for line in _following(log, process):
                if step := re.search(rf"{names.PROGRESS_MARK} (\w+)(?:: (\d+) of (\d+))?", line):
                    observer(step[1], int(step[2] or 0), int(step[3] or 0))
        finally:
            _stop([process], patience=0)
        if not process.returncode:
            return None
        told = re.search(f"{names.FAILURE_MARK} (\\d) (.*)", log.read_text("utf-8", errors="replace"))
        kind = InputError if told and int(told[1]) == InputError.exit_status else GraphBuildError
        return kind(told[2] if told else f"The DAG run failed. See {log}.")

    def serve(self, port: int) -> None:
        """Runs until it is interrupted, or one of Airflow's components ends."""
        try:
            socket.create_server((HOST, port)).close()
        except OSError as error:
            raise ServiceError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from None
        self.prepare()
        passwords = self.home / "passwords.json"
        if not passwords.exists():
            passwords.write_text(json.dumps({"admin": secrets.token_urlsafe(12)}))
        self.say("Starting Airflow...")
        _end_as_on_ctrl_c()
        running: dict[str, subprocess.Popen[bytes]] = {}
        try:
            for command in COMPONENTS:
                running[command[0]] = self._start(command[0], *command, port=port, own_group=True)
            deadline = time.monotonic() + SECONDS_TO_START
            while not _is_listening(port):
                self._watch(running)
                if time.monotonic() > deadline:
                    raise ServiceError(f"Airflow did not start. See {self.home / 'api-server.log'}.")
            self.say(f"Airflow is at http://{HOST}:{port}. Sign in as admin, with the password in {passwords}.")
            self.say("Press Ctrl-C to stop it.")
            while True:
                self._watch(running)
        except KeyboardInterrupt:
            self.say("Stopping Airflow...")
        finally:
            _stop(list(running.values()))

    def _watch(self, running: dict[str, "subprocess.Popen[bytes]"]) -> None:
        time.sleep(0.5)
        for name, process in running.items():
            if process.poll() is not None:
                raise ServiceError(f"Airflow's {name} ended. See {self.home / name}.log.")

    def _start(self, log: str, *arguments: str, port: int = 8080, own_group: bool = False) -> "subprocess.Popen[bytes]":
        with (self.home / f"{log}.log").open("wb") as output:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "airflow", *arguments],
                env=self.variables(port),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=own_group,
            )


def _end_as_on_ctrl_c() -> None:
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, signal.default_int_handler)


def _following(log: Path, process: "subprocess.Popen[bytes]") -> Iterator[str]:
    with log.open(encoding="utf-8", errors="replace") as lines:
        while process.poll() is None:
            yield from lines
            time.sleep(0.2)
        yield from lines


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _stop(processes: list["subprocess.Popen[bytes]"], patience: float = SECONDS_TO_STOP) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + patience
    for process in processes:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # whatever workers it left behind
        process.wait()
