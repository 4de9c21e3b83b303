"""Small graphs put through the store alone, with no builder and no audit."""

import json

import polars as pl

from graph_build.config import Collection
from graph_build.graph import EDGES, NODES, Graph
from graph_build.history import Check
from graph_build.store import builds, tables


def mentions_graph(chunks, per_chunk, mark=""):
    """Each chunk mentions `per_chunk` of twice as many entities, and each entity co-occurs with all the others."""
    entities = 2 * per_chunk
    nodes = [
        (f"chunk:{n:05}", "Chunk", "질문", False, json.dumps({"question": "질문", "text": f"본문{mark}"}))
        for n in range(chunks)
    ] + [
        (f"entity:용어{n:03}", "Entity", f"용어 {n:03}{mark}", False, json.dumps({"aliases": [f"Term{n}"]}))
        for n in range(entities)
    ]
    edges = [
        (c, chunks + (c + n) % entities, "MENTIONS", 1 / (n + 1), None) for c in range(chunks) for n in range(per_chunk)
    ]
    edges += [
        (chunks + a, chunks + b, "CO_OCCURS", (b + 1) / entities, None)
        for a in range(entities)
        for b in range(entities)
        if a != b
    ]
    return Graph(
        pl.DataFrame(nodes, NODES, orient="row"), pl.DataFrame(edges, EDGES, orient="row").sort("source", "target")
    )


def loaded(database, graph, name="faq"):
    build = builds.begin(database, Collection(name=name), "fingerprint", builds.live(database, name))
    tables.load(database, build.id, graph)
    return build.id


def audited(database, graph, name="faq", passed=True):
    number = loaded(database, graph, name)
    builds.record_audit(database, number, [Check(name="rows", severity="blocking", passed=passed, observed=1)])
    return number


def published(database, graph, name="faq"):
    return builds.publish(database, name, audited(database, graph, name)).id
