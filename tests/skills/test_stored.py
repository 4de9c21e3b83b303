"""index-1.zip, made from samples/skills and `embed`, stands for builds that users have stored. Never make it again."""

from pathlib import Path

import numpy as np

from graph_build.config import Collection
from graph_build.kind import Models
from graph_build.skills.kind import KIND

STORED = {"search": Path(__file__).with_name("index-1.zip").read_bytes()}
CHAIN = ["warehouse-login", "export-orders", "clean-orders", "revenue-chart"]


def embed(texts):
    about = np.array(["audio" in text or "podcast" in text for text in texts])
    return np.array([about, ~about], np.float32).T


def ranker(models):
    return KIND.open_ranker(STORED, Collection(name="old", kind="skills"), models)


def test_an_index_of_format_1_still_ranks_with_prerequisites():
    hits = ranker(Models()).search("회의록을 정리해 줘", 2, explain=True).hits
    assert [hit.id for hit in hits] == ["meeting-minutes", "transcribe-meeting"]


def test_an_index_of_format_1_still_fills_a_bundle():
    skills = ranker(Models()).bundle("draw bars", 2000).skills[:4]
    assert [skill.id for skill in skills] == CHAIN
    assert skills[0].path == "/srv/skills/warehouse-login/SKILL.md"


def test_vectors_of_format_1_still_find_what_no_word_does():
    assert not ranker(Models()).search("podcast", 1).hits
    assert ranker(Models(embed, embed)).search("podcast", 1).hits[0].id == "transcribe-meeting"
