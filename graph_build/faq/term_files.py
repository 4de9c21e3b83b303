"""A collection's own dictionary."""

from graph_build.kind import Tables


def dictionary_of(tables: Tables) -> list[str]:
    """The user's terms, which Kiwi must keep whole."""
    return tables["dictionary"]["term"].to_list() if "dictionary" in tables else []
