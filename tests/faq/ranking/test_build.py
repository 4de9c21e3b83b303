from graph_build.faq.ranking import build as assembly
from tests.product import FAQS


def test_a_build_on_two_cores_equals_one_on_one(build, monkeypatch):
    rows = [row[-2:] for row in FAQS]
    alone = build(rows).graph
    monkeypatch.setattr(assembly, "WORDS_FOR_TWO_CORES", 0)
    beside = build(rows).graph
    assert beside.edges.equals(alone.edges)
    assert beside.artefacts == alone.artefacts
