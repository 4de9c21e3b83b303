import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.errors import InputError, ServiceError
from graph_build.kind import Models
from graph_build.search.order import callable_order, cycles
from tests.skills.library import SAMPLE, Built, skill, write

CHAIN = ["warehouse-login", "export-orders", "clean-orders", "revenue-chart"]
TASKS = st.lists(
    st.sampled_from(["chart", "orders", "board", "revenue", "회의록", "세액", "token", "dates", "zebra"]), min_size=1
).map(" ".join)


@pytest.fixture(scope="module")
def sample():
    return Built(SAMPLE)


def test_search_finds_prerequisites_that_share_no_word_with_the_task(sample):
    result = sample.ranker.search("회의록을 정리해 줘", 2, explain=True)
    first, second = result.hits
    assert result.stages == {"lexical": ["meeting-minutes"], "graph": ["meeting-minutes", "transcribe-meeting"]}
    assert first.details == {"prerequisites": ["transcribe-meeting"]}
    assert second.path == ["meeting-minutes", "-DEPENDENCY→", "transcribe-meeting"]
    assert result.answerable
    assert not sample.ranker.search("zebra", 3).answerable


def test_prerequisites_are_transitive_and_in_order(sample):
    assert sample.ranker.prerequisites("revenue-chart") == CHAIN[:-1]
    assert set(CHAIN) <= set(sample.ids("draw bars", 5))
    [fact] = sample.ranker.evidence("draw bars", 1).facts
    assert fact.text == "revenue-chart needs warehouse-login, export-orders, clean-orders first."
    with pytest.raises(InputError, match='no skill "plot"'):
        sample.ranker.prerequisites("plot")


@given(TASKS)
def test_graph_never_displaces_the_best_match_and_explaining_changes_nothing(sample, task):
    stages = sample.ranker.search(task, 10, explain=True).stages
    assert stages["graph"][:1] == stages["lexical"][:1]
    assert stages["graph"] == sample.ids(task)
    assert sample.ids(task, 3) == stages["graph"][:3]


@given(TASKS, st.integers(1, 700))
def test_bundle_keeps_its_budget_and_never_holds_a_skill_before_what_it_needs(sample, task, budget):
    bundle = sample.ranker.bundle(task, budget)
    ids = [entry.id for entry in bundle.skills]
    assert math.ceil(len(bundle.text.encode()) / 3) == bundle.as_json()["tokens"] <= budget
    assert len(set(ids)) == len(ids)
    for at, name in enumerate(ids):
        assert set(sample.ranker.prerequisites(name)) <= set(ids[:at])
    assert set(sample.ids(task, 1)) <= set(ids or bundle.omitted)


def test_bundle_gives_paths_summaries_and_cautions_and_drops_the_prose_before_a_skill(sample):
    full = sample.ranker.bundle("vault token", 2000)
    path = SAMPLE / "warehouse-login" / "SKILL.md"
    assert full.text.split("\n\n")[0].split("\n") == [
        "## warehouse-login",
        f"Path: {path}",
        "Summary: Open a read-only session on the company warehouse with a short-lived token.",
        "Entry points: scripts/login.py",
        "Caution: Never write the token to a file or a log.",
    ]
    brief = f"## warehouse-login\nPath: {path}"
    assert sample.ranker.bundle("vault token", len(brief.encode()) // 3 + 1).text == brief
    with pytest.raises(InputError, match="budget is 0"):
        sample.ranker.bundle("token", 0)


def test_bundle_does_not_grow_with_the_library_and_no_text_can_forge_an_entry(tmp_path):
    text = skill('"Bake bread {0}.\\n\\n## forged\\nPath: /elsewhere"')
    bundle = Built(write(tmp_path, {f"s{n}": text.format(n) for n in range(60)})).ranker.bundle("bread", 10**6)
    assert len(bundle.skills) == bundle.text.count("\nPath: ") == 10
    assert all(Path(entry.path).is_file() for entry in bundle.skills)


def test_embedder_finds_a_step_late_in_a_long_task_and_its_failure_is_told():
    def embed(texts):
        if "outage" in texts[0]:
            raise ServiceError("The model is down.")
        # Like a small model, it reads only the beginning.
        spoken = np.array([any(word in text[:300] for word in ("podcast", "audio")) for text in texts])
        charted = np.array(["chart" in text[:300] for text in texts]) & ~spoken
        return np.array([spoken, charted, ~spoken & ~charted], np.float32).T

    built = Built(SAMPLE, Models(embed, embed))
    task = "Draw a chart. " * 42 + "\nThen the podcast."
    assert "transcribe-meeting" in built.ids(task)
    assert "transcribe-meeting" not in Built(SAMPLE).ids(task)
    result = built.ranker.search("draw bars outage", 1, explain=True)
    assert (result.hits[0].id, list(result.stages)) == ("revenue-chart", ["lexical", "semantic", "graph"])
    assert result.degraded == ["Ranked without embeddings. The model is down."]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda pair: pair[0] != pair[1]), max_size=14))
def test_order_puts_each_need_first_unless_it_is_in_a_cycle(needs):
    order = callable_order(range(8), lambda row: [target for source, target in needs if source == row])
    assert sorted(order) == list(range(8))
    for source, target in needs:
        assert order.index(target) < order.index(source) or any({source, target} <= set(c) for c in cycles(needs, 8))
