"""Housekeeping between builds."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from graph_build.config import Collection, Environment, Project
from graph_build.errors import GraphBuildError
from graph_build.pipeline import notices, stages
from graph_build.pipeline.run import Run
from graph_build.pipeline.settings import as_last_built
from graph_build.quality.suites import load_rules
from graph_build.store import builds, retention, statistics, tables

# The name under which a failure that belongs to no one collection is reported.
EVERYTHING = "graph-build"
CACHE_LIFE = timedelta(days=30)


def maintain(config: Path | None, environment: Environment, say: Callable[[str], None]) -> list[GraphBuildError]:
    """Looks after the configured collections, or all of them if none is. One that fails does not stop the others."""
    failures: list[GraphBuildError] = []

    def look_after_all(run: Run) -> None:
        project, stored = Project.find(config), builds.collections(run.database)
        for name in stored:
            if name in project.entries or not project.entries:
                # Cron may start in a folder without the file, and the defaults would retire builds that are wanted.
                settings = project if project.entries else as_last_built(run.database, name)
                failures.extend(notices.attempt(_look_after, settings, name, environment, say))
        retention.vacuum(run.database)
        long_ago = datetime.now(UTC) - CACHE_LIFE
        run.work.remove("cache", unless=lambda name: name not in stored or (stored[name] or long_ago) >= long_ago)

    with Run(Collection(name=EVERYTHING), environment) as run:
        failures.extend(notices.attempt(look_after_all, run))
        if failures:
            failures.extend(notices.attempt(report_failure, environment, " ".join(map(str, failures))))
        else:
            failures.extend(notices.attempt(notices.forget, run))
    return failures


def report_failure(environment: Environment, message: str) -> None:
    with Run(Collection(name=EVERYTHING), environment) as run:
        notices.report_failure(run, "maintenance", message)


def _look_after(project: Project, name: str, environment: Environment, say: Callable[[str], None]) -> None:
    with Run(project.collection(name), environment) as run:
        stale = notices.report_if_stale(run)
        retired = stages.retire(run)
        say(f'"{name}": {"STALE" if stale else "fresh"}; builds retired: {len(retired)}; {_recheck_plans(run)}.')


def _recheck_plans(run: Run) -> str:
    """A build never changes, but its statistics are lost by a restore or by pg_upgrade."""
    if not (live := builds.live(run.database, run.name)):
        return "nothing is published"
    [rule] = (rule for rule in load_rules(live.kind, run.collection.audit) if rule.name == "plan_error")
    with tables.reading(run.database, live.id):
        statistics.refresh(run.database, live.id)
        error = max((plan.error for plan in statistics.check_plans(run.database, live.id, live.counts)), default=1)
    if rule.maximum is not None and error > rule.maximum:
        raise GraphBuildError(
            f'PostgreSQL expects {error:.0f} times too few rows in build {live.id} of "{run.name}", even after '
            "ANALYZE. Check default_statistics_target."
        )
    return f"worst underestimate of the planner: {error:.1f}x"
