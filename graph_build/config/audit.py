"""A collection's changes to the audit."""

from typing import Literal

from graph_build.config.section import Section


class Threshold(Section):
    """Replaces parts of one check of the shipped suites."""

    min: float | None = None
    max: float | None = None
    severity: Literal["blocking", "warning"] | None = None
