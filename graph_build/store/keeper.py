"""Stops the private cluster once its last user is gone, even one that was killed.

Run as a script: keeper.py LOCK_FILE PID_FILE SOCKET_FOLDER. Every user holds a shared lock on LOCK_FILE, which the
kernel releases however the user ends. Only the standard library is imported, so that this costs next to nothing.
"""

import contextlib
import fcntl
import os
import shutil
import signal
import socket
import sys
import time
from pathlib import Path

SOCKET_NAME = ".s.PGSQL.5432"
PATIENCE_SECONDS = 120  # crash recovery and a last checkpoint take seconds, even on a slow disk


def running_server(pid_file: Path) -> tuple[int, Path, bool] | None:
    """The server's process id, its socket folder and whether it is ready; None if it is not running."""
    try:
        pid, _, _, _, folder, _, _, status, *_ = pid_file.read_text(errors="replace").splitlines()
        # After a crash the file stays behind, and its process id may since have gone to another program.
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(f"{folder}/{SOCKET_NAME}")
    except (OSError, ValueError):
        return None
    return int(pid), Path(folder), status.strip() == "ready"


def stop(pid_file: Path) -> None:
    """The caller holds the users' lock exclusively."""
    if server := running_server(pid_file):
        pid, sockets, _ = server
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGINT)  # PostgreSQL's "fast" shutdown
        deadline = time.monotonic() + PATIENCE_SECONDS
        while pid_file.exists() and time.monotonic() < deadline:
            time.sleep(0.005)
        shutil.rmtree(sockets, ignore_errors=True)


if __name__ == "__main__":
    with Path(sys.argv[1]).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stop(Path(sys.argv[2]))
        shutil.rmtree(sys.argv[3], ignore_errors=True)
