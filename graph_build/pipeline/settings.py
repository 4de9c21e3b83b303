"""Finds the settings of a collection that a command names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graph_build.config import Collection, Environment, Project, collection_name
from graph_build.errors import InputError
from graph_build.store import builds
from graph_build.store.database import connect


def find_collection(name: str, config: Path | None, overrides: Mapping[str, Any] | None = None) -> Collection:
    """From graph-build.toml, or from the files that the caller names, or else as its newest build had them."""
    project, name = Project.find(config), collection_name(name)
    if name not in project.entries and not (overrides or {}).get("sources"):
        with connect(Environment.read()) as database:
            project = Project(entries={name: builds.history(database, name, limit=1)[0].settings})
    return project.collection(name, overrides)


def only_collection(config: Path | None) -> str:
    """The name that goes without saying: that of the one collection that is built, or else of the one configured."""
    with connect(Environment.read()) as database:
        names = list(builds.collections(database) or Project.find(config).entries)
    if len(names) != 1:
        raise InputError(f"Name a collection with --collection. There are: {', '.join(names) or 'none yet'}.")
    return names[0]
