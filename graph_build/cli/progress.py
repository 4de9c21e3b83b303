"""Progress on standard error: a live bar on a terminal, and plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ACTIVITIES = {
    "airflow": "Starting Airflow",
    "plan": "Reading the sources",
    "wait": "Waiting for another build of this collection",
    "analyse": "Analysing the text",
    "assemble": "Assembling the graph",
    "load": "Loading into PostgreSQL",
    "statistics": "Refreshing planner statistics",
    "audit": "Auditing",
    "retry": "A task failed, and waits to be tried again",
    "mirror": "Mirroring to Neo4j",
}
SECONDS_BETWEEN_LINES = 5


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    if not sys.stderr.isatty():
        yield _line_writer()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), "{task.description}", BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:

        def observe(stage: str, done: int, total: int) -> None:
            if not total:
                for finished in bar.task_ids:
                    bar.remove_task(finished)
                if stage in ACTIVITIES:
                    bar.add_task(ACTIVITIES[stage], total=None)
                bar.refresh()
            elif bar.task_ids:
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield observe


def _line_writer() -> Callable[[str, int, int], None]:
    last = time.monotonic()

    def observe(stage: str, done: int, total: int) -> None:
        nonlocal last
        # Reading is not announced, so that bad input is answered by its one message alone.
        is_due = not total or (done and time.monotonic() > last + SECONDS_BETWEEN_LINES)
        if stage in ACTIVITIES and stage != "plan" and is_due:
            with suppress(OSError):  # a closed pipe or a full log is no reason to lose the build
                print(ACTIVITIES[stage] + (f": {done / total:.0%}" if total else "..."), file=sys.stderr, flush=True)
            last = time.monotonic()

    return observe
