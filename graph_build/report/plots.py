"""Where the marks of a plot go, in percent of its width and height. The templates draw them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

from graph_build.history import Build, Check

# So that one entity among a hundred thousand can still be seen.
SHORTEST_BAR = 1.5


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    value: float
    build: Build


def percent(value: float, of: float) -> float:
    return round(min(max(100 * value / of, SHORTEST_BAR), 100), 2) if value > 0 and of > 0 else 0


def gauge(check: Check) -> tuple[float, float] | None:
    """The observed value and its limit on one scale. A limit of zero has no scale."""
    limit = check.maximum if check.maximum is not None else check.minimum
    if check.observed is None or not limit or limit < 0:
        return None
    end = max(check.observed, 1.25 * limit)
    return percent(check.observed, end), percent(limit, end)


def trend(builds: Sequence[Build], name: str) -> list[Point]:
    """A count, a check or "seconds" across builds. The scale starts at zero, so that a small change looks small."""
    values = [(at, value) for at, build in enumerate(builds) if (value := _value(build, name)) is not None]
    top = max((value for _, value in values), default=0)
    steps = max(len(builds) - 1, 1)
    return [Point(round(100 * at / steps, 2), 100 - percent(value, top), value, builds[at]) for at, value in values]


def _value(build: Build, name: str) -> float | None:
    if name == "seconds":
        return sum(build.seconds.values())
    return build.counts.get(name, next((check.observed for check in build.checks if check.name == name), None))
