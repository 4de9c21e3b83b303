import json

import polars as pl
import pytest

from graph_build.config import Collection
from graph_build.faq.kind import KIND
from graph_build.faq.term_files import read_term_files
from graph_build.kind import Corpus, Models, Shard
from graph_build.korean.tagger import Tagger
from tests.shared_kiwi import shared_kiwi

RECORDS = dict.fromkeys(("id", "title", "text", "category"), pl.String)


class Built:
    """A graph built from (question, answer) or (question, answer, category) rows, and ways to look at it."""

    def __init__(self, rows, *, models=None, **settings):
        self.collection = Collection(name="test", sources=["unread.csv"], **settings)
        records = [(f"{number:03}", *row, None)[:4] for number, row in enumerate(rows)]
        self.corpus = Corpus(
            pl.DataFrame(records, RECORDS, orient="row"), extras=read_term_files(self.collection.terms)
        )
        self.tables = KIND.prepare(self.corpus, self.collection)
        self.analysis = KIND.analyser.run(self.tables, None, Shard(), lambda *_: None)
        self.graph = KIND.assemble(self.tables, self.analysis, self.collection, models or Models())

    def nodes(self, kind):
        rows = self.graph.nodes.filter(kind=kind).iter_rows(named=True)
        return [row | json.loads(row["properties"]) for row in rows]

    @property
    def entities(self):
        return {node["label"]: node for node in self.nodes("Entity")}

    def edges(self, kind):
        labels = self.graph.nodes["label"]
        return {
            (labels[source], labels[target]): {"weight": weight, **json.loads(properties or "{}")}
            for source, target, _, weight, properties in self.graph.edges.filter(kind=kind).rows()
        }

    def defects(self, kind):
        return dict(self.graph.findings["defects"].filter(defect=kind).select("document", "detail").rows())


@pytest.fixture(scope="module")
def build():
    """`Built`, with one real Kiwi for all builds, because loading it takes a second."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tagger, "_kiwi", property(shared_kiwi))
        yield Built


@pytest.fixture(scope="module")
def sample(build, pytestconfig):
    corpus = KIND.read(Collection(name="sample", sources=[str(pytestconfig.rootpath / "samples" / "faq.csv")]))
    return build(corpus.records.select("title", "text", "category").rows())
