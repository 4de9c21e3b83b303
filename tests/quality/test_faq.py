import polars as pl

from graph_build.config import Collection
from graph_build.faq.kind import KIND
from graph_build.graph import EDGES, NODES, Graph
from graph_build.quality.evidence import Evidence
from graph_build.quality.faq import MEASURES


def test_a_rejected_row_without_an_answer_is_an_empty_answer_too(tmp_path):
    (tmp_path / "faq.csv").write_text(
        "질문,답변\n금리는?,연 3%\n금리는?,연 3%\n한도는?, \n만기는?,-\n", encoding="utf-8"
    )
    rejects = KIND.read(Collection(name="x", sources=[str(tmp_path / "faq.csv")])).rejects
    defects = pl.DataFrame({"document": ["4"], "defect": ["empty_answer"], "detail": ["no words"]})
    graph = Graph(NODES.to_frame(), EDGES.to_frame(), {"defects": defects})
    measured = MEASURES["defect_empty_answer"](Evidence(graph, KIND.schema, rejects, [], 0, 0))
    assert (rejects.height, measured.value) == (2, 2)
    assert measured.offenders[0].endswith('faq.csv, line 4: "한도는?": the answer is empty')
