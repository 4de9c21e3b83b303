"""Small graphs for the tests of the exports and the mirror."""

import json

import polars as pl
from hypothesis import strategies as st

from graph_build.graph import EDGES, NODES, Graph


def make_graph(nodes, edges=()):
    """From (id, kind, label, hub, properties) and (source id, target id, kind, weight, properties)."""
    nodes = sorted(nodes, key=lambda node: node[0])
    row = {node[0]: number for number, node in enumerate(nodes)}

    def text(properties):
        return None if properties is None else json.dumps(properties, ensure_ascii=False)

    return Graph(
        pl.DataFrame([(*node[:4], text(node[4])) for node in nodes], NODES, orient="row"),
        pl.DataFrame([(row[a], row[b], *rest, text(p)) for a, b, *rest, p in edges], EDGES, orient="row").sort(
            "source", "target", "kind"
        ),
    )


FAQ_NODES = [
    ("chunk:1#0", "Chunk", "대출 금리는", False, {"text": '대출 금리는\n"연 3%" <변동> & 고정', "index": 0}),
    ("document:1", "Document", "=금리는?", False, {"id": "1", "category": None}),
    ("entity:금리", "Entity", "금리", False, {"spellings": ["금리", "금; 리"], "frequency": 2}),
    ("entity:대출", "Entity", "대출", True, {"frequency": 9, "shape": {"깊이": 1}}),
]
FAQ_EDGES = [
    ("document:1", "chunk:1#0", "HAS_CHUNK", 1.0, None),
    ("chunk:1#0", "entity:금리", "MENTIONS", 0.000001, {"count": 2}),
    ("chunk:1#0", "entity:대출", "MENTIONS", 0.25, None),
    ("entity:금리", "entity:대출", "CO_OCCURS", 0.5, None),
]
FAQ = make_graph(FAQ_NODES, FAQ_EDGES)

texts = st.text("가힣aé😀 \t\r\n\x85\u2028\"'`\\,;:<>&{}$=", max_size=6)
_scalars = st.none() | st.booleans() | st.integers(-(2**65), 2**65) | st.floats(-1e30, 1e30) | texts
_values = st.recursive(_scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=2))
_names = st.sampled_from(["id", "이름", "a b", "kind", "label", "label_", "weight", "_id", "_keys"])
_properties = st.none() | st.dictionaries(_names, _values, max_size=3)


@st.composite
def graphs(draw, ids=texts):
    names = draw(st.lists(ids.map("n:{}".format), min_size=1, max_size=5, unique=True))
    kinds = st.sampled_from(["Entity", "Api", "분류"])
    nodes = [(id, draw(kinds), draw(texts), draw(st.booleans()), draw(_properties)) for id in names]
    ends = st.tuples(st.sampled_from(names), st.sampled_from(names), st.sampled_from(["FEEDS", "속한 곳"]))
    weights = st.integers(1, 10**6).map(lambda n: n / 10**6)
    edges = [(*each, draw(weights), draw(_properties)) for each in draw(st.lists(ends, max_size=8, unique=True))]
    return make_graph(nodes, edges)
