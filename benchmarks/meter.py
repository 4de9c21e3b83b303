"""What a command costs, with every process that it starts: PostgreSQL's too. Linux only."""

import contextlib
import ctypes
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

PR_SET_CHILD_SUBREAPER = 36
SECONDS_BETWEEN_SAMPLES = 0.1


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    output: str


class CommandFailedError(Exception):
    pass


def measure(command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> Cost:
    """Memory is the peak of the processes' summed proportional set sizes, sampled ten times a second."""
    # A server that detaches itself becomes our child, so that its CPU time is counted when it ends.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        cpu, started, peak = _children_cpu(), time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=output, stderr=messages, env=os.environ | dict(variables or {}))
        while process.returncode is None:
            peak = max(peak, _descendants_memory())
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_BETWEEN_SAMPLES)
        wall = time.perf_counter() - started
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        for file in (output, messages):
            file.seek(0)
        if process.returncode:
            raise CommandFailedError(f"{' '.join(map(str, command))} failed:\n{messages.read()[-2000:]}")
        return Cost(wall, _children_cpu() - cpu, peak / 1e6, output.read())


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _descendants_memory() -> int:
    # Between vfork and exec, a child has its parent's very memory, which must count once.
    spaces = {}
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            memory = child.memory_full_info()
            spaces[memory.rss, memory.vms] = memory.pss
    return sum(spaces.values())
