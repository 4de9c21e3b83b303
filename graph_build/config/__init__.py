"""Models of graph-build.toml and of the environment."""

from graph_build.config.collection import Collection
from graph_build.config.environment import Environment
from graph_build.config.project import Project, collection_name

__all__ = ["Collection", "Environment", "Project", "collection_name"]
