"""The kinds of graph. A builder is imported only when it is used."""

from importlib import import_module

from graph_build.errors import InputError
from graph_build.kind import Kind

_MODULES = {
    "faq": "graph_build.faq.kind",
    "api": "graph_build.apis.kind",
    "skills": "graph_build.skills.kind",
}


def load_kind(name: str) -> Kind:
    if name not in _MODULES:
        raise InputError(f'There is no kind of graph "{name}". The kinds are: {", ".join(_MODULES)}.')
    kind: Kind = import_module(_MODULES[name]).KIND
    return kind
