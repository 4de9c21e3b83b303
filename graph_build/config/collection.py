"""One collection: where its sources are, and how and when it is built."""

from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from graph_build.config.alerts import Alerts
from graph_build.config.apis import Apis
from graph_build.config.audit import Threshold
from graph_build.config.faq import Chunking, Terms, Weighting
from graph_build.config.models import Embedder, Llm
from graph_build.config.search import Search
from graph_build.config.section import Location, Section
from graph_build.config.skills import Skills
from graph_build.config.sources import Columns

MAX_NAME_LENGTH = 100
MANUAL = "manual"
MAX_SHARDS = 1024  # Airflow's own limit on mapped tasks
# The sections that only one kind of graph reads.
_KIND_OF = {"api": "api", "skills": "skills", **dict.fromkeys(("columns", "chunking", "terms", "graph"), "faq")}


def _check_name(name: str) -> str:
    # The name becomes part of a DAG id, a folder name and the commands that alerts suggest.
    plain = all(character.isalnum() or character in "_-." for character in name)
    if not (plain and name[:1].isalnum() and ".." not in name and len(name) <= MAX_NAME_LENGTH):
        raise ValueError(
            f"use up to {MAX_NAME_LENGTH} letters (Hangul too), digits, '_', '-' and '.', beginning with a letter "
            "or a digit"
        )
    return name


def _check_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError):
        raise ValueError("not a known time zone; write one such as Asia/Seoul") from None
    return name


def _check_schedule(schedule: str) -> str:
    from croniter import croniter

    if schedule != MANUAL and not croniter.is_valid(schedule):
        raise ValueError(f'write a cron expression such as "0 3 * * *", or "{MANUAL}"')
    return schedule


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Collection(Section):
    name: Annotated[str, AfterValidator(_check_name)]
    sources: Annotated[list[Location], BeforeValidator(_as_list)] = Field(default_factory=list)
    kind: str = "faq"

    # What the graph is made of.
    columns: Columns = Columns()
    chunking: Chunking = Chunking()
    terms: Terms = Terms()
    graph: Weighting = Weighting()
    api: Apis = Apis()
    skills: Skills = Skills()
    embedder: Embedder | None = None
    llm: Llm | None = None
    search: Search = Search()
    audit: dict[str, Threshold] = Field(default_factory=dict)

    # How it is run.
    schedule: Annotated[str, AfterValidator(_check_schedule)] = "0 3 * * *"
    timezone: Annotated[str, AfterValidator(_check_timezone)] = "Asia/Seoul"
    alerts: Alerts = Alerts()
    shards: int | None = Field(default=None, ge=1, le=MAX_SHARDS)
    # The live build and the one before it are what a rollback needs.
    keep_builds: int = Field(default=3, ge=2)

    @field_validator(*_KIND_OF)
    @classmethod
    def _check_kind(cls, section: Section, info: ValidationInfo) -> Section:
        meant, kind = _KIND_OF[str(info.field_name)], info.data.get("kind")
        if kind != meant and (given := section.model_dump(exclude_defaults=True)):
            raise ValueError(
                f'a graph of the kind "{kind}" has no use for {", ".join(given)}. Leave that out, or build with '
                f'--kind {meant} (kind = "{meant}" in graph-build.toml)'
            )
        return section
