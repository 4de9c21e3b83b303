import csv
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_build.apis.flows import Flows
from graph_build.apis.subsets import sample_subsets
from graph_build.errors import InputError, ServiceError
from graph_build.kind import Models
from tests.apis.tools import SAMPLE, Built, fields, tool

with (SAMPLE / "golden.csv").open(encoding="utf-8") as golden:
    _, *GOLDEN = csv.reader(golden)


@pytest.mark.parametrize(("question", "needed"), GOLDEN)
def test_prerequisites_are_hits_themselves(shop, question, needed):
    assert set(needed.split("; ")) <= set(shop.hits(question, 5))


def test_the_request_chooses_among_producers(shop):
    def before(question):
        hits = shop.ranker.search(question, 10).hits
        return next(hit.details["prerequisites"] for hit in hits if hit.id == "GET /books/{id}/reviews")

    assert before("reviews of Dune") == ["GET /books/search"]
    assert before("reviews of this week's bestsellers") == ["GET /books/bestsellers"]


def test_an_explained_search_shows_the_edge_that_led_to_a_hit(shop):
    first, second = shop.ranker.search("money back", 2, explain=True).hits
    assert list(second.path) == [first.id, "REQUIRES", "GET /orders"]
    assert second.stages["lexical"].rank is None


def test_evidence_states_what_is_needed_first(shop):
    assert "POST /orders/{id}/refund needs GET /orders first, for id" in shop.ranker.evidence("money back", 3).text


def test_a_common_verb_alone_finds_nothing(shop):
    result = shop.ranker.search("see tomorrow's tides", 5)
    assert not result.hits
    assert not result.answerable


def test_each_step_of_a_request_gets_a_place(built):
    tools = [tool(f"mortgage_interest_rate_{kind}") for kind in ("table", "trend", "cap", "floor")]
    tools += [tool("translate"), *(tool(f"other{n}") for n in range(20))]
    assert "translate" in built(tools).hits("mortgage interest rate table, and then translate it for me", 3)


def test_where_not_all_prerequisites_fit_the_first_listed_stay(built):
    tools = [tool(name) for name in ("launch", "alpha", "beta", "gamma")]
    declared = "prerequisite\ttool\ngamma\tlaunch\nalpha\tlaunch\nbeta\tlaunch\n"
    assert built(tools, dependencies=declared).hits("launch", 3) == ["launch", "gamma", "alpha"]


def test_a_word_finds_its_synonym_and_a_failed_model_is_reported(built):
    def embed(texts):
        return np.array(
            [[text in ("born", "birthday"), text not in ("born", "birthday")] for text in texts], np.float32
        )

    def fail(_):
        raise ServiceError("It timed out.")

    tools = [tool("person", gives=fields("birthday")), tool("film", gives=fields("runtime", "budget"))]
    assert built(tools, Models(embed, embed)).hits("where born") == ["person"]
    result = built(tools, Models(embed, fail)).ranker.search("film", 3)
    assert [hit.id for hit in result.hits] == ["film"]
    assert result.degraded == ["Ranked without embeddings. It timed out."]


@settings(max_examples=15)
@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1))
def test_every_order_is_callable_unless_there_is_a_cycle(built, edges):
    declared = "prerequisite\ttool\n" + "".join(f"step_{first}\tstep_{then}\n" for first, then in sorted(edges))
    ranker = built([tool(f"step_{n}") for n in range(7)], dependencies=declared).ranker
    order = ranker.search("step", 7).details["order"]
    assert sorted(order) == [f"step_{n}" for n in range(7)]
    for first, then in ((f"step_{a}", f"step_{b}") for a, b in edges if a != b):
        assert first in ranker.prerequisites(then)
        assert order.index(first) < order.index(then) or then in ranker.prerequisites(first)


@given(st.text(min_size=1) | st.sampled_from([question for question, _ in GOLDEN]), st.integers(1, 14))
def test_fewer_hits_are_the_first_of_more(shop, question, k):
    assert shop.hits(question, k) == shop.hits(question, 20)[:k]


@settings(max_examples=5)
@given(
    st.permutations(
        [tool("list_as"), tool("list_bs", ["a_id"]), tool("use", ["b_id"]), tool("c", gives=fields("b_id"))]
    )
)
def test_the_order_of_a_list_changes_nothing(built, tools):
    one, other = built(tools).graph, built(sorted(tools, key=str)).graph
    assert (one.nodes.rows(), one.edges.rows(), one.artefacts) == (
        other.nodes.rows(),
        other.edges.rows(),
        other.artefacts,
    )


def test_producers_are_ranked_and_measured(shop):
    flows = Flows(shop.graph.artefacts)
    ranked = flows.producers("POST /orders/{id}/refund", "id")
    assert ranked["source_api"].to_list()[:2] == ["GET /orders", "POST /orders"]
    assert ranked.height == shop.ranker.documents().height - 1
    gold = flows.edges.filter(source_api="POST /orders", input_param="id")
    assert flows.rank_producers(gold).items() >= {"mean_rank": 2, "worst_rank": 2, "top@1": 0, "top@2": 1}.items()
    with pytest.raises(InputError, match="Its inputs are: id"):
        flows.producers("POST /orders/{id}/refund", "order")


@pytest.mark.parametrize("size", [3, 4, 5])
@pytest.mark.parametrize("shape", ["chain", "fork", "collider"])
def test_a_subset_has_its_shape(built, shape, size):
    keys = [f"thing{n}_id" for n in range(7)]
    edges = Flows(built([tool(f"t{n}", keys[:n], fields(keys[n])) for n in range(7)]).graph.artefacts).edges
    subsets = sample_subsets(edges, shape, size, 4, seed=1)
    assert subsets == sample_subsets(edges, shape, size, 4, seed=1)
    assert len({frozenset(subset["apis"]) for subset in subsets}) == 4
    for subset in subsets:
        apis = subset["apis"]
        expected = {
            "chain": pairwise(apis),
            "fork": ((apis[0], a) for a in apis[1:]),
            "collider": ((a, apis[-1]) for a in apis[:-1]),
        }
        assert len(set(apis)) == size
        assert [(edge["source_api"], edge["target_api"]) for edge in subset["edges"]] == list(expected[shape])


def test_one_tool_alone_builds(tmp_path):
    (tmp_path / "one.yaml").write_text("name: ping\ninputSchema: {}")
    assert Built(tmp_path).hits("ping") == ["ping"]


def test_a_prerequisite_scores_the_same_wherever_it_is_listed(built):
    names = [f"step_{letter}" for letter in "bcdefg"]
    declared = "prerequisite\ttool\n" + "".join(f"{name}\tlaunch\n" for name in names)
    _, *hits = built([tool(name) for name in ("launch", *names)], dependencies=declared).ranker.search("launch", 7).hits
    assert len(hits) == 6 and hits[0].score - hits[-1].score < 1e-3


def test_a_korean_word_is_not_read_as_a_shorter_one_inside_it(built):
    shop = built([tool(name) for name in ("log", "program", "note", "memory", "sms", "string")])
    assert [shop.hits(word) for word in ("프로그램을", "메모리", "문자열")] == [["program"], ["memory"], ["string"]]


def test_an_operation_ranks_first_for_its_own_id_and_title(shop):
    for name, title, _ in shop.ranker.documents().select("id", "title", "text").rows():
        assert shop.hits(name.lower(), 1) == shop.hits(title or name, 1) == [name]
