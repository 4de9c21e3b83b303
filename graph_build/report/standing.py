"""What has become of a build."""

from typing import Literal

from graph_build.history import Build

# "former" was live once. "refused" was blocked, and can no longer be accepted.
Standing = Literal["live", "former", "blocked", "refused", "passed", "building", "failed"]


def standing(build: Build, live: int | None) -> Standing:
    if build.id == live:
        return "live"
    if build.published_at:
        return "former"
    if build.state in ("building", "failed"):
        return build.state
    if build.state == "blocked" and build.replaces == live:
        return "blocked"
    return "refused" if build.state == "blocked" or any(check.blocks for check in build.checks) else "passed"


def edition(build: Build, live: int | None) -> str:
    """Changes whenever the build's report has to."""
    return f"{build.started_at.timestamp():.3f}-{build.state}-{standing(build, live)}"
