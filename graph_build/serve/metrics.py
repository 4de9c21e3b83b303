"""Prometheus metrics: how fresh each collection is, how its checks went, and how long requests take."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graph_build.api import Client

_GAUGES = {
    "live_build": ("The number of the live build.", []),
    "served_build": ("The number of the build in memory.", []),
    "published_timestamp_seconds": ("When the live build was published.", []),
    "last_good_run_timestamp_seconds": ("When a run last published, or found its input unchanged; else 0.", []),
    "blocked": ("Whether the newest audited build is blocked.", []),
    "items": ("What the live build holds.", ["kind"]),
    "check_passed": ("Whether a check of the newest audited build passed.", ["check", "severity"]),
    "check_observed": ("What that check measured.", ["check", "severity"]),
}


class Builds(Collector):
    def __init__(self, client: Client) -> None:
        self._client = client

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily("graph_build_database_up", "Whether PostgreSQL answers.", self._client.connected)
        gauges = {
            name: GaugeMetricFamily(f"graph_build_{name}", meaning, labels=["collection", *labels])
            for name, (meaning, labels) in _GAUGES.items()
        }
        for status in self._client.collections():
            live, audited = status.live, next((build for build in status.builds if build.checks), None)
            samples: list[tuple[str, list[str], float | None]] = [
                ("served_build", [], status.serving),
                ("last_good_run_timestamp_seconds", [], status.last_good_at.timestamp() if status.last_good_at else 0),
                ("blocked", [], audited is not None and audited.state == "blocked"),
            ]
            if live and live.published_at:
                samples += [
                    ("live_build", [], live.id),
                    ("published_timestamp_seconds", [], live.published_at.timestamp()),
                ]
                samples += [("items", [kind], count) for kind, count in live.counts.items()]
            for check in audited.checks if audited else []:
                samples.append(("check_passed", [check.name, check.severity], check.passed))
                samples.append(("check_observed", [check.name, check.severity], check.observed))
            for name, labels, value in samples:
                if value is not None:
                    gauges[name].add_metric([status.collection, *labels], value)
        yield from gauges.values()


class Timing:
    """Labels by route, never by path, so that no caller can add a series."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "graph_build_request_seconds", "Time to answer a request.", ["route", "status"], registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            route = getattr(scope.get("route"), "name", "other")
            self._seconds.labels(route, status).observe(time.perf_counter() - started)
