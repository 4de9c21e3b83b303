"""Settings of search and of the ranking audit."""

from graph_build.config.section import Location, Section


class Search(Section):
    # Questions with known answers: a spreadsheet, or a BEIR folder.
    golden: Location | None = None
