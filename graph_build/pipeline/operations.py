"""Whole jobs in one process: a build, an acceptance, a rollback."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal

from graph_build.errors import BuildBlockedError, GraphBuildError, InputError, ServiceError
from graph_build.history import Build
from graph_build.pipeline import notices, reports, stages
from graph_build.pipeline.run import Run, Ticket
from graph_build.store import builds

Status = Literal["published", "unchanged", "blocked", "dry_run"]
HEADLINE_COUNTS = ("documents", "chunks", "entities", "edges", "rejected_rows")


@dataclass(frozen=True)
class Outcome:
    status: Status
    build: Build
    seconds: dict[str, float]
    # The block, and whatever failed after the verdict: the mirror, or an alert. The first decides the exit status.
    failures: list[GraphBuildError] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "collection": self.build.collection,
            "build": self.build.id,
            "status": self.status,
            **{name: self.build.counts[name] for name in HEADLINE_COUNTS},
            "checks": [check.model_dump(mode="json") for check in self.build.checks],
            "seconds": self.seconds,
        }


def build(run: Run, *, full: bool = False, dry_run: bool = False) -> Outcome:
    """Every stage in order. Raises if there is no verdict; a dry run publishes nothing and alerts nobody."""
    with nullcontext() if dry_run else notices.alerting(run):
        ticket = stages.plan(run, full=full)
        try:
            status, failures = _make(run, ticket, dry_run) if ticket.shards else ("unchanged", [])
        except BaseException:  # Ctrl-C too
            stages.abandon(run, ticket)
            notices.attempt(reports.save_reports, run)  # it may have been audited
            raise
    if status == "blocked" or dry_run:
        failures += notices.attempt(stages.retire, run)
        if not dry_run:
            failures += notices.attempt(notices.report_block, run, ticket.build)
    else:
        failures += follow_up(run)
    if status == "unchanged":
        return Outcome(status, builds.require_live(run.database, run.name), run.seconds, failures)
    return Outcome(status, builds.get(run.database, run.name, ticket.build), run.seconds, failures)


def _make(run: Run, ticket: Ticket, dry_run: bool) -> tuple[Status, list[GraphBuildError]]:
    try:
        with continuing(run, ticket):
            for shard in range(ticket.shards):
                stages.analyse(run, ticket, shard)
            stages.assemble(run, ticket)
            stages.load(run, ticket)
            stages.refresh_statistics(run, ticket)
            stages.audit(run, ticket)
    except BuildBlockedError as block:
        return "blocked", [block]
    except builds.OvertakenError:
        if dry_run:  # otherwise publishing says whether it matters
            raise
    if dry_run:
        return "dry_run", []
    return "published" if stages.publish(run, ticket) else "unchanged", []


@contextmanager
def continuing(run: Run, ticket: Ticket) -> Iterator[None]:
    """Around the stages between plan and publish.

    A build that was given up goes on, as when its failed task is cleared in Airflow. One whose tables and files
    went because another was published fails with that as its cause.
    """
    builds.resume(run.database, ticket.build)
    try:
        yield
    except (ServiceError, BuildBlockedError):
        raise
    except Exception:
        live = builds.live(run.database, run.name)
        builds.refuse_overtaken(builds.get(run.database, run.name, ticket.build), live.id if live else None)
        raise


def follow_up(run: Run) -> list[GraphBuildError]:
    """What comes after the pointer is settled. A failure here leaves the live build live."""
    failures = []
    for stage in (stages.mirror, stages.retire):
        with notices.alerting(run):  # for the unexpected
            expected = notices.attempt(stage, run)
        for failure in expected:
            failures += [failure, *notices.attempt(notices.report_failure, run, run.stage_name, str(failure))]
    return failures or notices.attempt(notices.report_success, run)


def accept(run: Run, reason: str, number: int | None = None) -> Build:
    """Publishes a blocked build on purpose: the given one, or else the newest build."""
    if not reason.strip():
        raise InputError("Accepting a blocked build needs a reason, which is recorded with it.")
    with run.stage("publish"):
        recent = builds.history(run.database, run.name)
        chosen = recent[0] if number is None else builds.get(run.database, run.name, number)
        waiting = next((build for build in recent if build.state == "blocked"), None)
        # A block that is repeated every night is told once, so its alert names a build that has since been retired.
        if waiting and chosen.state == "retired" and _is_repeat(waiting, chosen):
            chosen = waiting
        if chosen.state != "blocked":
            hint = f"The blocked one is build {waiting.id}" if waiting else "No build is waiting to be accepted"
            raise InputError(f'Build {chosen.id} of "{run.name}" is {chosen.state}, not blocked. {hint}.')
        return builds.publish(run.database, run.name, chosen.id, reason.strip())


def _is_repeat(build: Build, earlier: Build) -> bool:
    return (build.fingerprint, build.replaces) == (earlier.fingerprint, earlier.replaces)


def roll_back(run: Run) -> Build:
    with run.stage("publish"):
        return builds.roll_back(run.database, run.name)
