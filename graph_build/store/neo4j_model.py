"""How a graph looks in Neo4j, whether the mirror or the importer puts it there."""

from typing import Any

from graph_build.store.properties import flatten

# Every node of ours has this label, beside that of its kind.
OWNED = "GraphBuild"
# The kind of a node that has left the graph, but carries something of a user's.
RETIRED = "GraphBuildRetired"


def node_properties(kind: str, label: str, properties: str) -> dict[str, Any]:
    """All but _collection and _id. _keys lists what we wrote, so that we never remove what a user added."""
    values = {"label": label, **flatten(properties, ("label", "_collection", "_id", "_kind", "_keys"))}
    return {"_kind": kind, "_keys": list(values), **values}


def edge_properties(properties: str) -> dict[str, Any]:
    """All but _collection and weight."""
    values = flatten(properties, ("weight", "_collection", "_keys")) if properties != "{}" else {}
    return {"_keys": list(values), **values} if values else {}
