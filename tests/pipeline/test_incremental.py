import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_build.korean.tagger import Tagger
from graph_build.pipeline import diff, stages
from tests.product import FAQS, build, exported, faq_run, json_server, write_faqs

SOME = FAQS[:40]
SENTENCES = [sentence + "." for row in FAQS[100:] for sentence in row[3].split(". ")]


def edited(rows, index, answer):
    return [[*row[:3], answer] if at == index else row for at, row in enumerate(rows)]


@settings(max_examples=8)
@given(
    edits=st.dictionaries(st.integers(0, len(SOME) - 1), st.sampled_from(SENTENCES), max_size=4),
    deleted=st.sets(st.integers(0, len(SOME) - 1), max_size=4),
    added=st.lists(st.sampled_from(FAQS[40:]), max_size=4, unique_by=tuple),
    order=st.randoms(),
)
def test_an_incremental_build_exports_the_bytes_of_a_full_one(environment, edits, deleted, added, order):
    assert not build(environment, SOME).failures
    rows = [[*row[:3], row[3] + " " + edits.get(at, "")] for at, row in enumerate(SOME) if at not in deleted] + added
    assert not build(environment, order.sample(rows, len(rows))).failures
    assert build(environment, rows, "fresh", full=True).status == "published"
    assert exported(environment) == exported(environment, "fresh")


def test_stages_in_separate_processes_and_shards_make_the_same_graph(environment, tmp_path):
    build(environment, SOME, "alone")
    write_faqs(tmp_path / "faq.csv", SOME)

    def as_a_task(stage, *arguments):
        with replace(faq_run(environment, shards=3), alone=False) as run:
            return stage(run, *arguments)

    ticket = as_a_task(stages.plan)
    assert ticket.shards == 3
    for shard in (2, 0, 1):
        as_a_task(stages.analyse, ticket, shard)
    for stage in (stages.assemble, stages.load, stages.refresh_statistics, stages.audit, stages.publish):
        as_a_task(stage, ticket)
        as_a_task(stage, ticket)  # as a retry would
    as_a_task(stages.retire)
    assert exported(environment) == exported(environment, "alone")
    assert not list((environment.home / "work" / "runs" / "faq").iterdir())


def test_reordered_rows_and_a_new_schedule_are_no_change(environment, kiwi_uses):
    first = build(environment, SOME)
    kiwi_uses.clear()
    again = build(environment, SOME[::-1], schedule="0 5 * * *")
    assert (again.status, again.build.id, kiwi_uses) == ("unchanged", first.build.id, [])


def test_only_new_words_are_analysed(environment, monkeypatch):
    build(environment, SOME)
    read_alone, seen = Tagger.read_alone, []
    monkeypatch.setattr(Tagger, "read_alone", lambda self, words: seen.extend(words) or read_alone(self, words))
    build(environment, edited(SOME, 3, SOME[3][3] + " 고양이를"))
    assert seen == ["고양이를"]
    assert "고양이" in {json.loads(line)["label"] for line in exported(environment)["nodes"].splitlines()}


def test_a_setting_rebuilds_from_the_cache_but_a_dictionary_does_not(environment, kiwi_uses, tmp_path):
    build(environment, SOME)
    kiwi_uses.clear()
    assert build(environment, SOME, graph={"neighbours": 2}).status == "published"
    assert not kiwi_uses
    for word in ("누리봄대출", "한도조회"):
        (tmp_path / "words.txt").write_text(word, encoding="utf-8")
        kiwi_uses.clear()
        assert build(environment, SOME, terms={"dictionary": str(tmp_path / "words.txt")}).status == "published"
        assert kiwi_uses


@pytest.mark.parametrize("damage", [b"", b"PAR1 cut short"])
def test_a_damaged_cache_is_made_again(environment, damage):
    build(environment, SOME)
    [cache] = (environment.home / "work" / "cache" / "faq").iterdir()
    cache.write_bytes(damage)
    assert build(environment, SOME[1:]).status == "published"


def test_diff_names_what_changed(environment, database):
    build(environment, SOME)
    build(environment, [*edited(SOME, 1, "고양이 보험료는 매달 냅니다.")[1:], FAQS[60]])
    changes = diff.compare(database, *diff.choose(database, "faq", None, None)).changes
    assert changes["documents_removed"] == [SOME[0][2]]
    assert changes["documents_edited"] == [SOME[1][2]]
    assert changes["documents_added"] == [FAQS[60][2]]
    assert "고양이" in changes["entities_added"]


def test_a_dry_run_publishes_nothing(environment):
    build(environment, SOME)
    before = exported(environment)
    assert build(environment, SOME[2:], dry_run=True).status == "dry_run"
    assert exported(environment) == before


def test_a_build_that_went_without_its_llm_says_so_and_is_made_again(environment):
    reply = [503, {}]
    with json_server(lambda *_: reply) as port:

        def build_with_llm():
            outcome = build(environment, SOME[:5], llm={"model": "m", "url": f"http://127.0.0.1:{port}"})
            return outcome.status, [check.passed for check in outcome.build.checks if check.name == "model_failures"]

        assert build_with_llm() == ("published", [False])
        reply[:] = 200, {"choices": [{"message": {"content": "[]"}}]}
        assert [build_with_llm(), build_with_llm()] == [("published", [True]), ("unchanged", [True])]
