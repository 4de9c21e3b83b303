"""index-1.zip and pairs-1.zip stand for the builds that users have stored. Never make them again.

They hold samples/apis with its dependencies, `embed`, and five uses of an order followed by a parcel's tracking.
"""

from pathlib import Path

import numpy as np
import pytest

from graph_build.apis.flows import Flows
from graph_build.apis.kind import KIND
from graph_build.config import Collection
from graph_build.kind import Models

FILES = {"search": "index-1.zip", "pairs": "pairs-1.zip"}
STORED = {name: Path(__file__).with_name(file).read_bytes() for name, file in FILES.items()}


def embed(texts):
    about = np.array(["refund" in text.lower() or "reimburse" in text for text in texts])
    return np.array([about, ~about], np.float32).T


def ranker(models):
    return KIND.open_ranker(STORED, Collection(name="old", kind="api"), models)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("I want my money back", ["POST /orders/{id}/refund", "GET /orders"]),
        ("What do readers think of Dune?", ["GET /books/{id}/reviews", "GET /books/search"]),
        ("택배가 어디쯤 왔나요?", ["track_parcel", "POST /orders"]),  # by use; otherwise GET /orders
    ],
)
def test_an_index_of_format_1_still_ranks_with_prerequisites(question, expected):
    hits = ranker(Models()).search(question, 4, explain=True).hits
    assert hits[0].id == expected[0] and expected[1] in [hit.id for hit in hits]
    assert expected[1] in hits[0].details["prerequisites"]


def test_vectors_of_format_1_still_find_what_no_word_does():
    assert not ranker(Models()).search("reimburse", 1).hits
    assert ranker(Models(embed, embed)).search("reimburse", 1).hits[0].id == "POST /orders/{id}/refund"


def test_pairs_of_format_1_still_name_producers():
    flows = Flows(STORED)
    assert flows.producers("POST /orders/{id}/refund", "id")["source_api"][0] == "GET /orders"
    assert "POST /orders/{id}/refund" in flows.sources_of_inputs()
    assert flows.for_review(3).height == 3
