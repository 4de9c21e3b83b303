import subprocess
import sys

import pytest

import graph_build
from graph_build import BuildBlockedError, Client, InputError, NotFoundError
from graph_build.langchain import GraphBuildRetriever
from tests.product import FAQS, write_faqs
from tests.serve.site import QUESTION


@pytest.fixture
def client(environment):
    with Client() as opened:
        opened.build("bank", write_faqs("faq.csv", FAQS))
        yield opened


def test_importing_the_package_or_the_command_loads_no_heavy_library():
    heavy = "{'polars', 'numpy', 'pydantic', 'fastapi', 'mcp', 'psycopg'}"
    code = f"import sys, graph_build, graph_build.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_public_name_resolves_to_itself():
    assert [getattr(graph_build, name).__name__ for name in graph_build.__all__] == graph_build.__all__
    assert not hasattr(graph_build, "Follower")


def test_a_client_sees_its_own_blocks_acceptances_and_rollbacks_at_once(client):
    def state():
        found = client.search("bank", QUESTION)
        return found.details["build"], "15" in [hit.id for hit in found.hits]

    assert state() == (1, True)
    assert client.build("bank").status == "unchanged"
    with pytest.raises(BuildBlockedError):
        client.build("bank", write_faqs("faq.csv", FAQS[20:60]))
    assert (state(), client.status("bank").builds[0].state) == ((1, True), "blocked")
    assert client.accept("bank", "Most products were withdrawn.").id == 2
    assert state() == (2, False)
    assert client.rollback("bank").id == 1
    assert state() == (1, True)


def test_the_retriever_returns_the_hits_of_a_search(client):
    documents = GraphBuildRetriever(client=client, collection="bank", k=2).invoke(QUESTION)
    hits = client.search("bank", QUESTION, 2).hits
    assert [(one.id, one.page_content) for one in documents] == [(hit.id, f"{hit.title}\n{hit.text}") for hit in hits]
    assert (documents[0].id, documents[0].metadata["answerable"], documents[0].metadata["build"]) == ("15", True, 1)


def test_mistakes_are_named(environment):
    with Client() as client:
        with pytest.raises(NotFoundError, match='no collection "bank"'):
            client.search("bank", QUESTION)
        with pytest.raises(InputError, match=r"chunking\.sizes: there is no such setting"):
            client.build("bank", write_faqs("faq.csv", FAQS), chunking={"sizes": 400})
    with pytest.raises(InputError, match="is closed"):
        client.collections()


def test_a_build_in_a_thread_goes_on_after_the_main_thread_has_ended(environment):
    program = f"""
import threading
from graph_build import Client
from graph_build.faq.ranking import build as assembly

assembly.WORDS_FOR_TWO_CORES = 0

def build():
    threading.main_thread().join()
    with Client() as client:
        print(client.build("faq", {write_faqs("faq.csv", FAQS)!r}).status)

threading.Thread(target=build).start()
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=600)
    assert finished.stdout == "published\n", finished.stderr
