"""The nodes and edges of an API graph."""

from graph_build.graph import EdgeKind, Schema

SCHEMA = Schema(
    name="api",
    document="Api",
    entity="Parameter",
    edges={
        "HAS_INPUT": EdgeKind("Api", "Parameter", weighted=False),
        "HAS_OUTPUT": EdgeKind("Api", "Parameter", weighted=False),
        "FEEDS": EdgeKind("Parameter", "Parameter"),
        "REQUIRES": EdgeKind("Api", "Api"),
    },
)
