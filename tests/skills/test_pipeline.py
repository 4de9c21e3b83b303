"""A skill graph through the same stages, store and commands as any other."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from graph_build.pipeline import operations
from graph_build.pipeline.run import Run
from graph_build.pipeline.searching import open_search
from graph_build.store import feedback, tables
from graph_build.store.export import export
from tests.product import command, exported, json_of
from tests.skills.library import SAMPLE, collection, skill, write


@pytest.fixture
def library(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "library")


def build(environment, folder, name="skills"):
    with Run(collection(folder).model_copy(update={"name": name}), environment) as run:
        return operations.build(run)


def test_moved_library_exports_the_same_and_its_bundle_follows_it(environment, library, tmp_path):
    first = build(environment, library)
    assert first.status == "published" and all(check.passed for check in first.build.checks)
    before = exported(environment, "skills")
    assert build(environment, library).status == "unchanged"
    (tmp_path / "새 폴더").mkdir()
    build(environment, shutil.move(library, tmp_path / "새 폴더").rpartition("/")[0])
    assert exported(environment, "skills") == before
    paths = [Path(entry.path) for entry in open_search("skills").ranker.bundle("draw bars", 2000).skills]
    assert paths and all(path.is_file() for path in paths)


def test_feedback_changes_the_next_build_and_every_later_one(environment, database, library):
    build(environment, library)
    feedback.record(database, "skills", ["tax-invoice", "house-style"], True)
    assert [build(environment, library).status for _ in range(2)] == ["published", "unchanged"]
    write(library, {"new": skill("Water the plants.")})
    build(environment, library)
    assert [hit.id for hit in open_search("skills").search("세금계산서", 2).hits] == ["tax-invoice", "house-style"]


def test_audit_warns_of_each_defect_and_publishes_many_equally_declared_edges(environment, library):
    needy = {f"s{n}": skill(f"w{n}", f"requires: {[f's{m}' for m in range(n)]}") for n in range(22)}
    faulty = {
        "house-style": skill("Tone.", "requires: [board-report, gone]"),
        "more/house-style": "No front matter.",
    }
    outcome = build(environment, write(library, needy | faulty))
    assert outcome.status == "published"
    assert {check.name: check.offenders for check in outcome.build.checks if not check.passed} == {
        "hub_skills": ["s0", "s1"],
        "defect_dangling_reference": ["house-style: there is no skill gone"],
        "defect_cycle": ["board-report: board-report ↔ house-style"],
        "defect_duplicate": ["house-style~2: another folder is named house-style, too"],
        "defect_missing_description": ["house-style~2"],
    }


def test_commands_work_on_a_skill_graph(environment, library, tmp_path):
    build(environment, library)
    with (library / "clean-orders" / "SKILL.md").open("a") as file:
        file.write("\nCheck the totals.\n")
    build(environment, library)
    assert json_of("diff", "skills")["documents_edited"] == ["clean-orders"]
    [hit] = json_of("search", "skills", "회의록", "-k", 1)["hits"]
    assert (hit["id"], hit["prerequisites"]) == ("meeting-minutes", ["transcribe-meeting"])
    (tmp_path / "golden.csv").write_text('question,doc_id\n회의록,"meeting-minutes,transcribe-meeting"\n')
    assert [stage["all@10"] for stage in json_of("evaluate", "skills", "golden.csv")["stages"]] == [0, 1]
    bundle = json_of("bundle", "skills", "회의록", "--budget", 500)
    assert [entry["id"] for entry in bundle["skills"][:2]] == ["transcribe-meeting", "meeting-minutes"]
    assert "is empty" in command("bundle", "skills", " ").stderr
    tight = command("bundle", "skills", "회의록", "--budget", 5)
    assert tight.stdout == "" and "No room in 5 tokens for: meeting-minutes" in tight.stderr


def test_mirror_and_exports_hold_the_dependencies(environment, database, neo4j_url, neo4j_collection, cypher, tmp_path):
    outcome = build(replace(environment, neo4j_url=neo4j_url), SAMPLE, neo4j_collection)
    assert outcome.failures == []
    query = "MATCH (a:Skill {_collection: $name})-[:DEPENDENCY]->(b:Skill) RETURN a.label, b.label"
    assert ["export-orders", "warehouse-login"] in cypher(query, name=neo4j_collection)
    graph = tables.read_graph(database, outcome.build.id)
    for form in ("graphml", "neo4j"):
        text = "".join(path.read_text() for path in export(graph, form, tmp_path / form))
        assert "DEPENDENCY" in text and str(SAMPLE) not in text


def test_a_library_without_edges_is_published(environment, tmp_path):
    outcome = build(environment, write(tmp_path / "one", {"greet": skill("Say hello.")}))
    assert (outcome.status, outcome.build.counts["edges"]) == ("published", 0)
