"""Skill libraries, and their graphs made without a database."""

import json
from pathlib import Path

import polars as pl

from graph_build.config import Collection
from graph_build.kind import Models
from graph_build.skills.kind import KIND
from graph_build.store.feedback import FEEDBACK

SAMPLE = Path(__file__).parents[2] / "samples" / "skills"


def skill(description, matter="", body=""):
    return f"---\ndescription: {description}\n{matter}\n---\n{body}\n"


def write(folder, skills):
    for name, text in skills.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / "SKILL.md").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def collection(folder, **settings):
    return Collection(name="skills", kind="skills", sources=str(folder), **settings)


class Built:
    def __init__(self, folder, models=None, feedback=(), **settings):
        own, models = collection(folder, **settings), models or Models()
        tables = KIND.prepare(KIND.read(own), own) | {"feedback": pl.DataFrame(feedback, FEEDBACK, orient="row")}
        self.graph = KIND.assemble(tables, None, own, models)
        self.ranker = KIND.open_ranker(self.graph.artefacts, own, models)
        labels = self.graph.nodes["label"]
        self.properties = dict(zip(labels, map(json.loads, self.graph.nodes["properties"]), strict=True))
        self.weights = {(labels[a], kind, labels[b]): weight for a, b, kind, weight, _ in self.graph.edges.iter_rows()}

    def pairs(self, kind):
        return {(source, target) for source, own, target in self.weights if own == kind}

    def defects(self, kind):
        return self.graph.findings["defects"].filter(defect=kind).select("document", "detail").rows()

    def ids(self, task, k=10):
        return [hit.id for hit in self.ranker.search(task, k).hits]
