"""A collection's changes to the audit."""

from typing import Literal

from pydantic import FiniteFloat

from graph_build.config.section import Section


class Threshold(Section):
    """Replaces parts of one check of the shipped suites."""

    min: FiniteFloat | None = None
    max: FiniteFloat | None = None
    severity: Literal["blocking", "warning"] | None = None
