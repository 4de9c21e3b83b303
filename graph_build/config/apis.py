"""Settings of the API builder."""

from graph_build.config.section import Location, Section


class Apis(Section):
    """Files that say what the descriptions of the APIs do not."""

    dependencies: Location | None = None
    sequences: Location | None = None
    verdicts: Location | None = None
