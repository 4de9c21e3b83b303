"""The nodes and edges of an FAQ graph."""

from graph_build.graph import EdgeKind, Schema

TYPED_RELATIONS = ("REQUIRES", "DONE_AT", "COSTS", "HAS_DEADLINE", "DEFINED_AS")

SCHEMA = Schema(
    name="faq",
    document="Document",
    entity="Entity",
    edges={
        "HAS_CHUNK": EdgeKind("Document", "Chunk", weighted=False),
        "MENTIONS": EdgeKind("Chunk", "Entity"),
        "CO_OCCURS": EdgeKind("Entity", "Entity"),
        "REFERS_TO": EdgeKind("Document", "Document"),
        "IN_CATEGORY": EdgeKind("Document", "Category", weighted=False),
        "IN_TOPIC": EdgeKind("Entity", "Topic"),
        **dict.fromkeys(("IS_A", *TYPED_RELATIONS), EdgeKind("Entity", "Entity")),
    },
)
