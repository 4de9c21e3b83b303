import pytest

from graph_build.faq.kind import KIND
from graph_build.kind import Models


@pytest.fixture(scope="module")
def ranker_of():
    return lambda built, models=None: KIND.open_ranker(built.graph.artefacts, built.collection, models or Models())


@pytest.fixture(scope="module")
def ranker(sample, ranker_of):
    return ranker_of(sample)
