"""Settings of the FAQ builder."""

from graph_build.config.section import Location, Section


class Chunking(Section):
    size: int = 800
    overlap: int = 50


class Terms(Section):
    patterns: Location | None = None


class Weighting(Section):
    neighbours: int = 30
    hub_share: float = 0.2
