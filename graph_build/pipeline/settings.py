"""Finds the settings of a collection that a command names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graph_build.config import Collection, Environment, Project, collection_name
from graph_build.errors import InputError
from graph_build.store import builds
from graph_build.store.database import Database, connect


def find_collection(name: str, config: Path | None, overrides: Mapping[str, Any] | None = None) -> Collection:
    """From graph-build.toml, or from the files that the caller names, or else as its newest build had them."""
    project, name = Project.find(config), collection_name(name)
    if name not in project.entries and not (overrides or {}).get("sources"):
        with connect(Environment.read()) as database:
            try:
                project = as_last_built(database, name)
            except InputError as error:
                if project.entries:
                    error.add_note(f"{project.path} has: {', '.join(project.entries)}.")
                raise
    return project.collection(name, overrides)


def as_last_built(database: Database, name: str) -> Project:
    """A build that passed without being published was a dry run, and changes nothing for later ones."""
    recent = builds.history(database, name)
    meant = (b for b in recent if b.published_at or not b.checks or any(check.blocks for check in b.checks))
    return Project(entries={name: next(meant, recent[0]).settings})


def only_collection(config: Path | None) -> str:
    """The name that goes without saying: that of the one collection that is built, or else of the one configured."""
    with connect(Environment.read()) as database:
        names = list(builds.collections(database) or Project.find(config).entries)
    if len(names) != 1:
        raise InputError(f"Name a collection with --collection. There are: {', '.join(names) or 'none yet'}.")
    return names[0]
