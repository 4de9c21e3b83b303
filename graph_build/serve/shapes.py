"""The JSON that goes in and out over HTTP, as OpenAPI describes it."""

from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from graph_build.api import DEFAULT_BUDGET
from graph_build.history import Check, State
from graph_build.pipeline.following import Status
from graph_build.pipeline.searching import MAX_HITS, MAX_QUESTION_LENGTH
from graph_build.search.results import Fact


class Asking(BaseModel):
    """A misspelt key is an error, never a value that is silently ignored."""

    model_config = ConfigDict(extra="forbid")

    question: str = Field(description=f"Up to {MAX_QUESTION_LENGTH:,} characters.")


class EvidenceRequest(Asking):
    k: int = Field(default=3, description=f"How many documents, from 1 to {MAX_HITS:,}.")


class SearchRequest(EvidenceRequest):
    explain: bool = Field(default=False, description="Add each hit's placing after each stage, and its graph path.")


class BundleRequest(Asking):
    budget: int = Field(default=DEFAULT_BUDGET, description="The most tokens in the text.")


class FeedbackRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    used: list[str] = Field(description="Hit ids, in the order in which they were used.")
    worked: bool


class Refusal(BaseModel):
    error: str = Field(description="The cause, and the way out.")


class Placing(BaseModel):
    score: float
    rank: int | None


class Hit(BaseModel, extra="allow"):
    id: str
    title: str
    text: str
    score: float
    prerequisites: list[str] = Field(default=[], description="Of a tool or a skill.")
    stages: dict[str, Placing] = Field(default={}, description="With `explain`.")
    path: list[str] = Field(default=[], description="With `explain`.")


class Result(BaseModel, extra="allow"):
    build: int
    hits: list[Hit]
    confidence: float
    answerable: bool = Field(description="False if the collection probably holds no answer.")
    degraded: list[str] = Field(description="A sentence for each thing that this result had to do without.")


class Evidence(Result):
    facts: list[Fact]
    text: str = Field(description="Passages and facts, ready for a prompt.")


class Bundle(BaseModel, extra="allow"):
    text: str


class Prerequisites(BaseModel):
    prerequisites: list[str]


class Health(BaseModel):
    database: bool = Field(description="Whether PostgreSQL answers. Searches do not need it.")


class Collection(BaseModel):
    collection: str
    kind: str
    build: int | None = Field(description="The live build.")
    serving: int | None = Field(description="The build in memory.")
    problem: str | None = Field(description="Why the live build could not be loaded.")
    last_good_at: datetime | None
    counts: dict[str, int]

    @classmethod
    def of(cls, status: Status, **more: Any) -> Self:
        live = status.live
        return cls(
            collection=status.collection,
            kind=status.kind,
            build=live.id if live else None,
            serving=status.serving,
            problem=status.problem,
            last_good_at=status.last_good_at,
            counts=live.counts if live else {},
            **more,
        )


class Build(BaseModel, from_attributes=True):
    build: int = Field(validation_alias="id")
    state: State
    started_at: datetime
    published_at: datetime | None
    accepted_reason: str | None
    counts: dict[str, int]
    seconds: dict[str, float]
    checks: list[Check]


class History(Collection):
    builds: list[Build] = Field(description="Newest first.")
