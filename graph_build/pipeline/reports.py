"""Build reports: what is noted for them during a build, and their files in the work folder."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from graph_build.config.alerts import AIRFLOW_PATH
from graph_build.errors import GraphBuildError, ServiceError, machine_errors
from graph_build.history import Build
from graph_build.pipeline import diff
from graph_build.pipeline.run import Run
from graph_build.pipeline.work import WorkFolder
from graph_build.quality.evidence import Evidence
from graph_build.report.shape import measure_shape
from graph_build.report.standing import edition
from graph_build.store import builds
from graph_build.store.database import Database, database_errors

# A month of nightly builds, so that an alert's link outlives the graph that it tells of.
KEPT_REPORTS = 30


def note_findings(run: Run, number: int, evidence: Evidence) -> None:
    """Stores what the report needs of the graph. What cannot be taken is named in the report, and stops nothing."""
    build = builds.get(run.database, run.name, number)
    parts: dict[str, Callable[[], list[dict[str, Any]]]] = {"shape": lambda: [measure_shape(evidence)]}
    if live := evidence.live:
        parts["changes"] = lambda: diff.summarise(run.database, live, build)
    findings = dict(build.findings)
    for name, take in parts.items():
        try:
            findings[name] = take()
        except Exception as error:
            findings.setdefault("report_errors", []).append({"detail": f"{name}: {_cause(error)}"})
    builds.record(run.database, number, findings=findings)


def render_report(database: Database, name: str, number: int, home: str | None = None) -> str:
    """One build's report, as things stand now. `home` is the address of a page for it to link back to."""
    build = builds.get(database, name, number)
    return _render(build, *_recent(database, name), home)


def fullest_report(database: Database, work: WorkFolder, name: str, number: int, home: str | None = None) -> str:
    """As `render_report`, but a retired build's findings are left only in its file, so that is taken if it is there."""
    build = builds.get(database, name, number)
    if build.state == "retired" and (saved := _saved(work, build, None)):
        return saved.decode()
    return render_report(database, name, number, home)


def save_reports(run: Run, earlier: Sequence[Build] = ()) -> None:
    """Writes each report that is missing or no longer true, and removes the oldest.

    `earlier` has builds as they were before retirement took their findings.
    """
    findings = {build.id: build.findings for build in earlier if build.findings}
    try:
        with machine_errors(), database_errors():
            recent, live = _recent(run.database, run.name)
            for build in recent:
                if build.checks and not _saved(run.work, build, live):
                    whole = build.model_copy(update={"findings": build.findings or findings.get(build.id, {})})
                    # An earlier release may have stored other findings. That must not fail every night to come.
                    with contextlib.nullcontext() if build is recent[0] else contextlib.suppress(Exception):
                        run.work.write(report_file(run.name, build.id), _render(whole, recent, live).encode())
            _remove_old(run, [build.id for build in recent])
    except Exception as error:
        kind = ServiceError if isinstance(error, ServiceError) else GraphBuildError
        raise kind(
            f"The report could not be written, which changes no verdict: {_cause(error)} Once that is mended, run "
            f"`graph-build report {run.name}`."
        ) from error


@contextmanager
def saving_reports(run: Run) -> Iterator[None]:
    """Brings the reports up to date after builds are retired, however that ends."""
    if run.name not in builds.collections(run.database):
        yield
        return
    earlier, _ = _recent(run.database, run.name)
    try:
        yield
    finally:
        save_reports(run, earlier)


def report_location(run: Run, number: int) -> str | None:
    """None if the file is not there."""
    with contextlib.suppress(GraphBuildError, OSError):
        if f"{number}.html" in run.work.names(f"reports/{run.name}"):
            return f"{run.environment.work_url}/{report_file(run.name, number)}"
    return None


def report_link(run: Run, number: int) -> str | None:
    """Where the reader of an alert finds the report."""
    if airflow := run.collection.alerts.airflow_url:
        return f"{airflow}{AIRFLOW_PATH}/{quote(run.name)}/{number}"
    return report_location(run, number)


def _recent(database: Database, name: str) -> tuple[list[Build], int | None]:
    """The builds whose reports are kept, newest first, and the number of the live one."""
    recent, live = builds.history(database, name, KEPT_REPORTS), builds.live(database, name)
    for number in (live.id, live.replaces) if live else ():
        if number and number < recent[-1].id:
            recent.append(builds.get(database, name, number))
    return recent, live.id if live else None


def _render(build: Build, recent: Sequence[Build], live: int | None, home: str | None = None) -> str:
    from graph_build.report.pages import report_page  # a night on which nothing changed has no use for Jinja

    return report_page(build, recent, live, home)


def _saved(work: WorkFolder, build: Build, live: int | None) -> bytes | None:
    """The build's file, if it is still true."""
    page = work.read(report_file(build.collection, build.id)) or b""
    return page if f'data-edition="{edition(build, live)}"'.encode() in page else None


def _remove_old(run: Run, kept: Sequence[int]) -> None:
    def is_wanted(name: str) -> bool:
        number = name.removesuffix(".html")
        # A higher number is that of a build that has begun since.
        return not number.isdecimal() or int(number) in kept or int(number) > kept[0]

    run.work.remove(f"reports/{run.name}", unless=is_wanted)


def report_file(name: str, number: int) -> str:
    return f"reports/{name}/{number}.html"


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, GraphBuildError) else f"Unexpected {type(error).__name__}."
