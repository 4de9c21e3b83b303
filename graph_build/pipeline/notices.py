"""Decides when an alert is due."""

import contextlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import ParamSpec

from graph_build.errors import GraphBuildError, machine_errors
from graph_build.pipeline.reports import report_link
from graph_build.pipeline.run import Run
from graph_build.pipeline.told import Told, recall, remember
from graph_build.quality import alerts
from graph_build.store import builds
from graph_build.store.database import database_errors

P = ParamSpec("P")
# A failure in one of these leaves the build published, so it can mend without another build.
AFTER_PUBLISHING = ("mirror", "retire")


def attempt(step: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> list[GraphBuildError]:
    """Runs a step whose failure must be told, but must not hide what has already happened."""
    try:
        with machine_errors(), database_errors():
            step(*args, **kwargs)
    except GraphBuildError as error:
        return [error]
    return []


def explain(error: BaseException) -> str:
    """Only our own messages are known to hold no secret."""
    return str(error) if isinstance(error, GraphBuildError) else f"Unexpected {type(error).__name__}. See the log."


@contextlib.contextmanager
def alerting(run: Run) -> Iterator[None]:
    """Tells of whatever fails inside, and lets it through."""
    try:
        yield
    except Exception as error:
        for undelivered in attempt(report_failure, run, run.stage_name, explain(error)):
            error.add_note(str(undelivered))
        raise


def report_failure(run: Run, stage: str, message: str) -> None:
    if told := _known(run):
        alert = alerts.failed(run.name, stage, message, build=None, live=told.live, last_good=told.last_good)
        if stage == "announce":  # the build is well, so no recovery is to follow
            _deliver(run, told, alert)
        else:
            _tell_trouble(run, told, stage, alert)


def report_block(run: Run, number: int) -> None:
    if told := _known(run):
        build = builds.get(run.database, run.name, number)
        alert = alerts.blocked(build, live=told.live, last_good=told.last_good, report_url=report_link(run, number))
        _tell_trouble(run, told, "audit", alert)


def report_if_stale(run: Run) -> bool:
    """Says whether the collection has had no good run for too long. One that has never run is not yet late."""
    known = builds.collections(run.database)
    if run.name not in known:
        return False
    live, hours = builds.live(run.database, run.name), run.collection.alerts.stale_after_hours
    last_good, now = known[run.name], datetime.now(UTC)
    if not last_good and (now - builds.first_began(run.database, run.name)).total_seconds() < hours * 3600:
        return False
    alert = alerts.stale(run.name, live=live.id if live else None, last_good=last_good, now=now, after_hours=hours)
    if alert and (told := _known(run)):
        _tell_trouble(run, told, "stale", alert)
    return alert is not None


def report_success(run: Run) -> None:
    """Tells of a recovery, and of the live build's new warnings. What is not delivered is still due next time."""
    if not (told := _known(run)):
        return
    live = builds.require_live(run.database, run.name)
    # A rollback or a mirror ends well too, but does not make up for a build that failed.
    if told.trouble and (told.last_good != told.trouble_since or told.trouble.issubset(AFTER_PUBLISHING)):
        _deliver(run, told, alerts.recovered(live, last_good=told.trouble_since, report_url=report_link(run, live.id)))
        told.trouble, told.delivered = set(), set()
    if told.warned != live.id:
        earlier = (build for build in builds.history(run.database, run.name) if build.id == told.warned)
        if alert := alerts.warning(live, next(earlier, None), report_url=report_link(run, live.id)):
            _deliver(run, told, alert)
        told.warned = live.id
    if not told.trouble:
        told.delivered = set()
    remember(run, told)


def forget(run: Run) -> None:
    """Ends a spell of trouble that has no build to recover with, so that the next one is told again."""
    if run.environment.alert_urls:
        remember(run, Told())


def _tell_trouble(run: Run, told: Told, stage: str, alert: alerts.Alert) -> None:
    told.trouble.add(stage)
    told.trouble_since = told.last_good
    _deliver(run, told, alert)


def _deliver(run: Run, told: Told, alert: alerts.Alert) -> None:
    try:
        alerts.deliver(alert, run.environment.alert_urls, run.collection.alerts.language, told.delivered)
    except GraphBuildError:
        attempt(remember, run, told)
        raise
    remember(run, told)


def _known(run: Run) -> Told | None:
    """None if there is nobody to tell. Neither a dead database nor a dead work folder may silence an alert."""
    if not run.environment.alert_urls:
        return None
    told = recall(run)
    with contextlib.suppress(GraphBuildError, OSError), database_errors():
        live = builds.live(run.database, run.name)
        told.live, told.last_good = live.id if live else None, builds.collections(run.database).get(run.name)
    return told
