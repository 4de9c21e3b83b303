"""The nodes and edges of an FAQ graph."""

from graph_build.graph import EdgeKind, Schema

SCHEMA = Schema(
    name="faq",
    document="Document",
    entity="Entity",
    edges={
        "HAS_CHUNK": EdgeKind("Document", "Chunk", weighted=False),
        "MENTIONS": EdgeKind("Chunk", "Entity"),
        "CO_OCCURS": EdgeKind("Entity", "Entity"),
        "REFERS_TO": EdgeKind("Document", "Document"),
    },
)
