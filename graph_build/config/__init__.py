"""Models of graph-build.toml and of the environment."""

from graph_build.config.collection import Collection

__all__ = ["Collection"]
