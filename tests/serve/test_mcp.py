import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.serve.site import BEFORE_REFUND, QUESTION, REFUND

CALLS = {
    "collections": ("list_collections", {}),
    "faq": ("search", {"collection": "은행", "question": QUESTION}),
    "document": ("look_up", {"collection": "은행", "name": "15"}),
    "term": ("look_up", {"collection": "은행", "name": "주택담보대출"}),
    "tools": ("search", {"collection": "shop", "question": "refund a payment"}),
    "tool": ("look_up", {"collection": "shop", "name": REFUND}),
    "bundle": ("bundle_skills", {"collection": "skills", "task": "draw a revenue chart"}),
    "no bundle": ("bundle_skills", {"collection": "skills", "task": "draw a revenue chart", "budget": 1}),
    "feedback": ("record_feedback", {"collection": "skills", "used": ["clean-orders", "tax-invoice"], "worked": True}),
    "mistake": ("search", {"collection": "bank", "question": QUESTION}),
}


@pytest.fixture(scope="module")
def results(variables):
    """Of one conversation between the SDK's client and `graph-build mcp`."""

    async def converse():
        server = StdioServerParameters(command=sys.executable, args=["-m", "graph_build", "mcp"], env=variables)
        async with Client(server, read_timeout_seconds=120) as client:
            called = {name: await client.call_tool(*call) for name, call in CALLS.items()}
            return called | {"listed": (await client.list_tools()).tools}

    return asyncio.run(converse())


def test_every_tool_and_argument_is_described(results):
    assert {tool.name for tool in results["listed"]} == {name for name, _ in CALLS.values()}
    for tool in results["listed"]:
        assert tool.description
        assert all(argument["description"] for argument in tool.input_schema["properties"].values())
        assert tool.annotations.read_only_hint == (tool.name != "record_feedback")


def test_collections_are_listed_with_their_kinds(results):
    listed = results["collections"].structured_content["collections"]
    assert {one["collection"]: one["kind"] for one in listed} == {"은행": "faq", "shop": "api", "skills": "skills"}


def test_a_hit_leads_to_its_whole_text(results):
    assert results["faq"].structured_content["hits"][0]["id"] == "15"
    assert "집주인" in results["faq"].content[0].text  # as Hangul, since escapes would cost six times the tokens
    assert results["document"].structured_content["text"].startswith("집주인의 동의서는")


def test_a_relation_comes_with_its_sentence(results):
    [edge] = (edge for edge in results["term"].structured_content["edges"] if edge["kind"] == "IS_A")
    assert edge["label"] == "대출"
    assert "주택담보대출" in edge["sentence"]


def test_a_tool_comes_with_its_prerequisites(results):
    hit = results["tools"].structured_content["hits"][0]
    assert (hit["id"], hit["prerequisites"]) == (REFUND, BEFORE_REFUND)
    assert results["tool"].structured_content["prerequisites"] == BEFORE_REFUND


def test_skills_are_bundled_and_take_feedback(results):
    assert "## revenue-chart" in results["bundle"].content[0].text
    assert "budget" in results["no bundle"].content[0].text
    assert results["feedback"].content[0].text == "Recorded."


def test_a_mistake_tells_the_agent_the_way_out(results):
    assert results["mistake"].is_error
    assert "The collections are: shop, skills, 은행" in results["mistake"].content[0].text
