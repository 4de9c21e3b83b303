import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.errors import InputError, NotFoundError
from graph_build.faq.schema import SCHEMA
from graph_build.graph import EDGES, NODES, Graph
from graph_build.search.browsing import Browser


def browser_of(nodes, edges):
    """`nodes` maps an id to its properties, and `edges` maps (source, kind, target) to a weight."""
    ids = sorted(nodes)
    rows = [(key, key.split(":")[0].title(), key.split(":")[1], False, json.dumps(nodes[key])) for key in ids]
    links = sorted((ids.index(a), ids.index(b), kind, weight, None) for (a, kind, b), weight in edges.items())
    return Browser(Graph(pl.DataFrame(rows, NODES, orient="row"), pl.DataFrame(links, EDGES, orient="row")), SCHEMA)


ENTITIES = st.sampled_from([f"entity:{letter}" for letter in "abcde"])


@given(
    st.dictionaries(st.tuples(ENTITIES, st.sampled_from(["IS_A", "COSTS"]), ENTITIES), st.floats(0.01, 1)),
    st.integers(1, 3),
)
def test_neighbours_are_the_strongest_of_each_kind_and_direction(edges, limit):
    edges = {edge: weight for edge, weight in edges.items() if edge[0] != edge[2]}
    around = browser_of({f"entity:{letter}": {} for letter in "abcde"}, edges).neighbours("c", limit)
    for kind in ("IS_A", "COSTS"):
        for end, totals in ((0, around.outgoing), (2, around.incoming)):
            weights = [weight for edge, weight in edges.items() if edge[1] == kind and edge[end] == "entity:c"]
            shown = [one for one in around.edges if one.kind == kind and (one.source, 0, one.target)[end] == "entity:c"]
            assert [one.weight for one in shown] == sorted(weights, reverse=True)[:limit]
            assert all(edges[one.source, kind, one.target] == one.weight for one in shown)
            assert totals.get(kind, 0) == len(weights)


@pytest.fixture(scope="module")
def small():
    return browser_of(
        {
            "document:7": {},
            "chunk:7#0": {"question": "한도는?", "text": "금리는 낮습니다.대출 금리와 한도는 다릅니다. 한도는 큽니다."},
            "chunk:7#1": {"question": "한도는?", "text": "가" * 500 + " 한도 " + "나" * 500},
            "entity:한도": {},
            "entity:한도조회": {},
            "entity:대출금리": {"aliases": ["ＡＰＲ"]},
        },
        {
            ("document:7", "HAS_CHUNK", "chunk:7#0"): 1,
            ("document:7", "HAS_CHUNK", "chunk:7#1"): 1,
            ("chunk:7#0", "MENTIONS", "entity:한도"): 0.2,
            ("chunk:7#1", "MENTIONS", "entity:한도"): 0.7,
            ("chunk:7#0", "MENTIONS", "entity:대출금리"): 0.5,
            ("entity:한도", "CO_OCCURS", "entity:대출금리"): 0.4,
            ("entity:대출금리", "CO_OCCURS", "entity:한도"): 0.4,
        },
    )


def test_chunks_count_as_their_document_and_a_mutual_pair_as_one_edge(small):
    around = small.neighbours("한도")
    assert [(edge.kind, edge.weight) for edge in around.edges] == [("MENTIONS", 0.7), ("CO_OCCURS", 0.4)]
    assert [node.id for node in around.nodes] == ["document:7", "entity:대출금리"]
    assert [node.label for node in small.neighbours("7").nodes] == ["한도", "대출금리"]


def test_names_ignore_spacing_case_and_width(small):
    assert {small.node(name).id for name in ("대출 금리", "apr", " entity:대출금리")} == {"entity:대출금리"}
    assert [node.label for node in small.find("한도")] == ["한도", "한도조회"]
    with pytest.raises(NotFoundError, match='"한도조회"'):
        small.node("조회")


def test_only_sentences_that_name_both_ends_are_quoted(small):
    assert [one.sentence for one in small.sentences("한도", "대출금리")] == ["대출 금리와 한도는 다릅니다."]


def test_an_endless_sentence_is_cut_around_the_term(small):
    sentence = small.sentences("한도", "7")[0].sentence
    assert (sentence[0], sentence[-1], len(sentence)) == ("…", "…", 302)
    assert " 한도 " in sentence


def test_a_misspelt_kind_of_node_is_refused_rather_than_found_empty(small):
    assert len(small.find(kind="Entity")) == 3
    with pytest.raises(InputError, match=r'no kind of node "entity".*Entity'):
        small.find(kind="entity")
