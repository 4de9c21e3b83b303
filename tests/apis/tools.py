"""Small API descriptions, and their graphs built in memory."""

import json
from pathlib import Path

import polars as pl

from graph_build.apis.kind import KIND
from graph_build.config import Collection
from graph_build.kind import Models

SAMPLE = Path(__file__).parents[2] / "samples" / "apis"


def fields(*names, required=True):
    return {
        "type": "object",
        "properties": {name: {"type": "string"} for name in names},
        "required": list(names) * required,
    }


def listing(name, *names):
    return {"properties": {name: {"type": "array", "items": fields(*names)}}}


def tool(name, takes=(), gives=None, description=""):
    inputs = takes if isinstance(takes, dict) else fields(*takes)
    return {"name": name, "description": description, "inputSchema": inputs} | (
        {"outputSchema": gives} if gives else {}
    )


def get(schema=None, **more):
    return {"get": {"responses": {"200": {"content": {"application/json": {"schema": schema}}}}, **more}}


def openapi(paths, title="Service", **schemas):
    return {"openapi": "3.0.3", "info": {"title": title}, "paths": paths, "components": {"schemas": schemas}}


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")
    return str(path)


class Built:
    def __init__(self, source, models=None, **files):
        models = models or Models()
        collection = Collection(name="apis", kind="api", sources=str(source), api=files)
        self.graph = KIND.assemble(KIND.prepare(KIND.read(collection), collection), pl.DataFrame(), collection, models)
        self.ranker = KIND.open_ranker(self.graph.artefacts, collection, models)
        edges = self.graph.edges.filter(kind="FEEDS").select("properties", "weight").rows()
        found = [json.loads(properties) | {"weight": weight} for properties, weight in edges]
        self.feeds = {(e["source_api"], e["output_param"], e["target_api"], e["input_param"]): e for e in found}
        labels = self.graph.nodes["label"]
        self.requires = {(labels[s], labels[t]): w for s, t, _, w, _ in self.graph.edges.filter(kind="REQUIRES").rows()}

    def hits(self, question, k=10):
        return [hit.id for hit in self.ranker.search(question, k).hits]
