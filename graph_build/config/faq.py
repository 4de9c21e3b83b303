"""Settings of the FAQ builder."""

from typing import Self

from pydantic import Field, model_validator

from graph_build.config.section import Location, Section


class Chunking(Section):
    """Lengths in characters."""

    size: int = Field(default=800, ge=20)
    overlap: int = Field(default=50, ge=0)

    @model_validator(mode="after")
    def _check_overlap(self) -> Self:
        if 2 * self.overlap >= self.size:
            raise ValueError(f"overlap ({self.overlap}) must be less than half of size ({self.size})")
        return self


class Terms(Section):
    """Files in which a collection adds to the term rules."""

    patterns: Location | None = None
    dictionary: Location | None = None
    synonyms: Location | None = None
    stop_terms: Location | None = None


class Weighting(Section):
    neighbours: int = Field(default=30, ge=1)
    hub_share: float = Field(default=0.2, gt=0, le=1)
