"""How a collection's sources are read."""

from graph_build.config.section import Section


class Columns(Section):
    """Column names, for files in which the usual Korean and English ones do not occur."""

    question: str | None = None
    answer: str | None = None
    id: str | None = None
    category: str | None = None
