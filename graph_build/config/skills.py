"""Settings of the skills builder."""

from pydantic import Field

from graph_build.config.section import Section


class Skills(Section):
    # The embedder's share of a match. Task descriptions name their files and libraries, so words count for more.
    semantic_weight: float = Field(default=0.3, ge=0, le=1)
    # How many similar skills each one is linked to.
    neighbours: int = Field(default=4, ge=1, le=50)
