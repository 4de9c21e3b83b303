"""The record that is kept of each build."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, field_validator

Severity = Literal["blocking", "warning"]

# building -> blocked or passed -> published. Any of them can end as retired, and an unfinished one as failed.
State = Literal["building", "blocked", "passed", "published", "retired", "failed"]

STAGES = ("plan", "analyse", "assemble", "load", "statistics", "audit", "publish", "mirror", "retire")
# The rows that are kept of each finding.
STORED_FINDINGS = 200


class Check(BaseModel):
    """One verdict of the audit. `observed` is None where the measurement could not be taken."""

    name: str
    severity: Severity
    passed: bool
    observed: float | None
    minimum: float | None = None
    maximum: float | None = None
    meaning: str = ""
    offenders: list[str] = []

    @property
    def blocks(self) -> bool:
        return self.severity == "blocking" and not self.passed

    @property
    def shown(self) -> str:
        if self.observed is None:
            return "not measured"
        return f"{self.observed:,.0f}" if abs(self.observed) >= 100 else f"{self.observed:.3g}"

    @property
    def allowed(self) -> str:
        bounds = [("≥", self.minimum), ("≤", self.maximum)]
        return " and ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)


class Plan(BaseModel):
    """The planner's worst estimate for one read query, beside the rows that were really there."""

    query: str
    estimated: float
    actual: float
    milliseconds: float

    @property
    def error(self) -> float:
        """How many times too few rows the planner expected. It is underestimates that choose ruinous plans."""
        return max(self.actual / max(self.estimated, 1), 1)


class Build(BaseModel):
    id: int
    collection: str
    kind: str
    fingerprint: str
    state: State
    replaces: int | None = None  # the build that was live when this one began
    started_at: datetime
    published_at: datetime | None = None
    accepted_reason: str | None = None
    settings: dict[str, Any] = {}  # the collection's, without its name
    # Nodes and edges by kind, and "documents", "chunks", "entities", "edges" and "rejected_rows".
    counts: dict[str, int] = {}
    seconds: dict[str, float] = {}
    checks: list[Check] = []
    plans: list[Plan] = []
    # The first rows of each of the builder's findings, and of "rejected_rows".
    findings: dict[str, list[dict[str, Any]]] = {}

    @field_validator("seconds")
    @classmethod
    def _in_stage_order(cls, seconds: dict[str, float]) -> dict[str, float]:
        return {stage: seconds[stage] for stage in STAGES if stage in seconds}
