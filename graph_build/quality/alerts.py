"""The events that people are told of, and their delivery through Apprise."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from graph_build.config.alerts import Language
from graph_build.errors import ServiceError
from graph_build.history import Build, Check
from graph_build.quality.wording import compose

Event = Literal["blocked", "failed", "warning", "recovered", "stale"]

TIMEOUT_SECONDS = 10  # for each target
_APPRISE_TYPES = {"warning": "warning", "recovered": "success"}  # the rest are failures


@dataclass(frozen=True)
class Alert:
    event: Event
    collection: str
    build: int | None = None
    live: int | None = None
    checks: tuple[Check, ...] = ()
    stage: str | None = None
    error: str | None = None
    # When a run last ended well, before this event. It tells one spell of trouble from the next.
    last_good: datetime | None = None
    report_url: str | None = None
    fingerprint: str | None = None

    @property
    def key(self) -> str:
        """Equal for repeats of one event. A retry may have another build id and error text, so neither counts."""
        since = self.last_good and self.last_good.timestamp()
        identity = [self.collection, since, self.stage, self.fingerprint, sorted(check.name for check in self.checks)]
        if self.event == "warning":
            identity.append(self.build)
        return f"{self.event}:{hashlib.sha256(repr(identity).encode()).hexdigest()[:32]}"


def blocked(build: Build, *, live: int | None, last_good: datetime | None, report_url: str | None = None) -> Alert:
    return Alert(
        "blocked",
        build.collection,
        build.id,
        live,
        checks=tuple(check for check in build.checks if check.blocks),
        last_good=last_good,
        report_url=report_url,
        fingerprint=build.fingerprint,
    )


def failed(
    collection: str, stage: str, error: str, *, build: int | None, live: int | None, last_good: datetime | None
) -> Alert:
    return Alert("failed", collection, build, live, stage=stage, error=error, last_good=last_good)


def warning(build: Build, previous: Build | None, *, report_url: str | None = None) -> Alert | None:
    """For a build that has just replaced `previous`: its warnings that are new, if there are any."""
    known = {check.name: check for check in (previous.checks if previous else []) if not check.passed}
    warnings = [check for check in build.checks if not check.passed and check.severity == "warning"]
    new = tuple(check for check in warnings if _is_new(check, known.get(check.name)))
    return Alert("warning", build.collection, build.id, build.id, new, report_url=report_url) if new else None


def _is_new(check: Check, known: Check | None) -> bool:
    # Where none is allowed, every further offender is news: one old duplicate must not hide the next ten.
    return known is None or (check.maximum == 0 and (check.observed or 0) > (known.observed or 0))


def recovered(live: Build, *, last_good: datetime | None, report_url: str | None = None) -> Alert:
    """For the first good run after a blocked, failed or stale one."""
    return Alert("recovered", live.collection, live.id, live.id, last_good=last_good, report_url=report_url)


def stale(
    collection: str, *, live: int | None, last_good: datetime | None, now: datetime, after_hours: float
) -> Alert | None:
    """An alert if the last good run is too long ago, or if there never was one."""
    if last_good and (now - last_good) / timedelta(hours=1) <= after_hours:
        return None
    return Alert("stale", collection, live=live, last_good=last_good)


def deliver(alert: Alert, urls: Sequence[str], language: Language, receipts: set[str] | None = None) -> None:
    """Tries every target, and then raises for those that failed, naming each by its place in the list.

    A target that has a receipt for this event is passed over, and one that takes the alert gets a receipt.
    """
    receipts = set() if receipts is None else receipts
    if not urls:
        return
    import apprise

    title, body = compose(alert, language)
    # Without images, which readers' clients would fetch from Apprise's repository.
    asset = apprise.AppriseAsset(app_id="graph-build", app_desc="graph-build", image_url_mask="", image_url_logo="")
    problems = []
    with _unlogged("apprise"), _unlogged("urllib3"):
        for number, url in enumerate(urls, 1):
            if (receipt := hashlib.sha256(f"{alert.key} {url}".encode()).hexdigest()) in receipts:
                continue
            target = apprise.Apprise.instantiate(url, asset=asset)
            if target is None:
                problems.append(f"URL {number} is not one that Apprise understands")
            elif not apprise.Apprise(target).notify(
                body,
                title,
                notify_type=_APPRISE_TYPES.get(alert.event, "failure"),
                body_format=apprise.NotifyFormat.TEXT,
                timeout=TIMEOUT_SECONDS,
            ):
                problems.append(f"URL {number} ({target.service_name}) could not be reached or refused the message")
            else:
                receipts.add(receipt)
    if problems:
        raise ServiceError(
            f'The "{alert.event}" alert of {alert.collection} was not delivered: {"; ".join(problems)}. '
            "Check GRAPH_BUILD_ALERT_URLS or the Airflow connection; `apprise -vv -b test URL` shows the cause."
        )


@contextmanager
def _unlogged(library: str) -> Iterator[None]:
    """These libraries log URLs, and what Apprise hides of one is a guess at which parts are secret."""
    logger = logging.getLogger(library)
    propagate, logger.propagate = logger.propagate, False
    try:
        yield
    finally:
        logger.propagate = propagate
