"""A private PostgreSQL cluster, run with the machine's own programs for as long as somebody uses it."""

import fcntl
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import quote

from graph_build.errors import ServiceError
from graph_build.store import keeper

ROLE = "graph_build"
SETTINGS = """
listen_addresses = ''
wal_level = minimal
max_wal_senders = 0
jit = off
"""
# PostgreSQL refuses to run as root. In a user namespace it is nobody, yet can still enter root's folders.
AS_NOBODY = ("unshare", "--user", "--map-user=65534", "--map-group=65534")


@contextmanager
def private_cluster(home: Path) -> Iterator[str]:
    """Yields the URL of the cluster under `home`, creating and starting it if need be."""
    folder = home / "postgres"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        users = (folder / "users.lock").open("a")
    except OSError as error:
        raise ServiceError(
            f"{error.filename}: {error.strerror}. Set GRAPH_BUILD_HOME to a folder that can be written."
        ) from None
    with users:
        fcntl.flock(users, fcntl.LOCK_SH)
        try:
            with (folder / "start.lock").open("a") as starting:
                fcntl.flock(starting, fcntl.LOCK_EX)
                sockets = _ensure_running(folder)
            yield f"postgresql://{ROLE}@/postgres?port=5432&host={quote(str(sockets))}"
        finally:
            try:
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                keeper.stop(folder / "data" / "postmaster.pid")
            except BlockingIOError:
                # Either others still use it, or the keeper was quicker and is stopping it: wait for that.
                fcntl.flock(users, fcntl.LOCK_SH)


def find_program(name: str, version: str | None = None) -> Path:
    """One of PostgreSQL's programs, of the given major version if that is installed."""
    for folder in _program_folders(version):
        if (folder / name).exists():
            return folder / name
    raise ServiceError(
        f"PostgreSQL's {name} is not installed. Install it (apt install postgresql, dnf install "
        "postgresql-server, brew install postgresql), or set GRAPH_BUILD_DATABASE_URL to use a server that you have."
    )


def _program_folders(version: str | None) -> Iterator[Path]:
    yield Path(f"/usr/lib/postgresql/{version}/bin")
    if initdb := shutil.which("initdb"):
        yield Path(initdb).resolve().parent
    if shutil.which("pg_config"):
        yield Path(subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True).stdout.strip())
    yield from sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)


def _ensure_running(folder: Path) -> Path:
    data = folder / "data"
    if not data.exists():
        _create(data)
    deadline = time.monotonic() + keeper.PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if server := keeper.running_server(data / "postmaster.pid"):
            _, sockets, ready = server
            if ready:
                return sockets
        elif _is_idle(data):
            _start(data)
            continue
        time.sleep(0.01)
    raise ServiceError(
        f"The private PostgreSQL cluster in {folder} runs, but does not answer. Containers and machines cannot "
        "share it: give them a server, in GRAPH_BUILD_DATABASE_URL."
    )


def _is_idle(data: Path) -> bool:
    """Every PostgreSQL process inherits a lock on its data folder from `_run`. Unlike a process id, it cannot lie."""
    handle = os.open(data, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    finally:
        os.close(handle)
    return True


def _create(data: Path) -> None:
    # Made aside, so that a killed initdb is never mistaken for a cluster.
    for abandoned in data.parent.glob("new-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    new = Path(tempfile.mkdtemp(prefix="new-", dir=data.parent))
    if os.geteuid() == 0 and not _has_user_namespaces():
        shutil.chown(new, "nobody")
    _run(find_program("initdb"), new, "-U", ROLE, "-E", "UTF8", "--locale=C", "--auth=trust")
    with (new / "postgresql.conf").open("a") as configuration:
        configuration.write(SETTINGS)
    new.rename(data)


def _start(data: Path) -> None:
    # A socket's path holds about 100 bytes. The folder's mode is what keeps other users out.
    sockets = tempfile.mkdtemp(prefix="graph-build-", dir="/tmp")
    shutil.chown(sockets, data.stat().st_uid)
    watcher = subprocess.Popen(
        [sys.executable, "-I", "-S", keeper.__file__, data.parent / "users.lock", data / "postmaster.pid", sockets],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    threading.Thread(target=watcher.wait, daemon=True).start()
    pg_ctl = find_program("pg_ctl", (data / "PG_VERSION").read_text().strip())
    for leftover in ("server.log", "postmaster.pid"):
        (data / leftover).unlink(missing_ok=True)
    _run(pg_ctl, data, "start", "--wait", "--log={data}/server.log", f"--options=-p 5432 -k {sockets}")


@cache
def _has_user_namespaces() -> bool:
    return bool(shutil.which("unshare")) and subprocess.run([*AS_NOBODY, "true"], capture_output=True).returncode == 0


def _run(program: Path, data: Path, *arguments: str) -> None:
    """Runs a program on a data folder as its owner. `{data}` in an argument stands for that folder."""
    handle = os.open(data, os.O_RDONLY)
    owner = pwd.getpwuid(uid) if os.geteuid() == 0 and (uid := data.stat().st_uid) else None
    # pg_ctl passes the path through a shell, and containers forbid user namespaces, so that root's cluster really
    # belongs to nobody. An open folder is safe from the one, and within reach of the other.
    path = f"/proc/self/fd/{handle}" if sys.platform == "linux" else str(data)
    prefix = AS_NOBODY if os.geteuid() == 0 and not owner else ()
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        result = subprocess.run(
            [*prefix, program, "-D", path, *(argument.format(data=path) for argument in arguments)],
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd="/",
            pass_fds=[handle],
            user=owner.pw_uid if owner else None,
            group=owner.pw_gid if owner else None,
            extra_groups=[] if owner else None,
        )
    finally:
        os.close(handle)
    if result.returncode:
        log = data / "server.log"
        said = (log.read_bytes() if log.exists() else result.stderr).decode(errors="replace").strip().splitlines()
        raise ServiceError(f"The private PostgreSQL cluster in {data.parent} could not start: {' '.join(said[-3:])}")
