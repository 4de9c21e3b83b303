"""Audited knowledge graphs from Korean FAQ files. Start with `Client`."""

from typing import TYPE_CHECKING

from graph_build.errors import BuildBlockedError, GraphBuildError, InputError, NotFoundError, ServiceError

__all__ = [
    "Build",
    "BuildBlockedError",
    "Bundle",
    "Client",
    "Edge",
    "Entity",
    "Evidence",
    "GraphBuildError",
    "Hit",
    "InputError",
    "Neighbourhood",
    "Node",
    "NotFoundError",
    "Outcome",
    "Quotation",
    "Result",
    "ServiceError",
    "Status",
]

if TYPE_CHECKING:
    from graph_build.api import Bundle, Client, Entity
    from graph_build.history import Build
    from graph_build.pipeline.following import Status
    from graph_build.pipeline.operations import Outcome
    from graph_build.search.browsing import Edge, Neighbourhood, Node, Quotation
    from graph_build.search.results import Evidence, Hit, Result
else:
    # Every command and every parse of a DAG file imports this module, and few of them need the libraries behind it.
    def __getattr__(name):
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"{__name__}.{module}") for module in ("api", "search.browsing", "search.results"))
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__():
        return __all__
