import json

import pytest

from graph_build.kind import Models
from tests.skills.library import SAMPLE, Built, skill, write

OTHERS = {"load-data": skill("Open tables."), "git": skill("Track versions."), "표-읽기": skill("엑셀을 연다.")}


@pytest.mark.parametrize(
    ("text", "kind", "target"),
    [
        ("Requires load-data.", "DEPENDENCY", "load-data"),
        ("Run `load_data` first.", "DEPENDENCY", "load-data"),
        ("This skill assumes\n`load-data` has run. See load-data.", "DEPENDENCY", "load-data"),
        ("**REQUIRED SUB-SKILL:** Use kit:git", "DEPENDENCY", "git"),
        ("## Prerequisites\n\n- `git`", "DEPENDENCY", "git"),
        ("## Dependencies\n\n- the git skill", "DEPENDENCY", "git"),
        ("먼저 load-data를 실행한다.", "DEPENDENCY", "load-data"),
        ("`표-읽기` 스킬이 필요하다.", "DEPENDENCY", "표-읽기"),
        ("Before using this skill, run load-data.", "DEPENDENCY", "load-data"),
        ("Run load-data before using this skill.", "DEPENDENCY", "load-data"),
        ("The rest assumes this one, so start here before\nopening `a-b`,\n  or `load-data`.", "WORKFLOW", "load-data"),
        ("It does not require load-data.", "WORKFLOW", "load-data"),
        ("This is a prerequisite for load-data.", "WORKFLOW", "load-data"),
        ("Requires care. Then see [this](../git/SKILL.md).", "WORKFLOW", "git"),
        ("## Related skills\n\n- **git**: history", "WORKFLOW", "git"),
        ("For tables use load-data instead.", "ALTERNATIVE", "load-data"),
        ("Requires git, and a `git` remote at https://example.com/load-data.", "DEPENDENCY", "git"),
        ("Commit with git or `git`.", None, None),
        ("Requires pip install load-data", None, None),
        ("```sh\n# Prerequisites\nrequires load-data\n```\n<!-- requires load-data -->", None, None),
        ("Requires preload-data and load-data-fast.", None, None),
    ],
)
def test_sentence_decides_what_a_mention_means(tmp_path, text, kind, target):
    built = Built(write(tmp_path, OTHERS | {"plot": skill("Draw.", body=text)}))
    edges = [edge for edge in built.weights if edge[0] == "plot" and edge[1] != "SEMANTIC"]
    assert edges == ([("plot", kind, target)] if kind else [])


def test_declared_names_resolve_in_any_spelling_and_missing_ones_dangle(tmp_path):
    matter = "dependencies: [Load Data, 'kit:git@2', pandas>=2, old-loader]\nrelated-skills: ../표-읽기/SKILL.md"
    built = Built(write(tmp_path, OTHERS | {"plot": skill("Draw.", matter, "See the `gone-away` skill.")}))
    assert built.pairs("DEPENDENCY") == {("plot", "load-data"), ("plot", "git")}
    assert built.pairs("WORKFLOW") == {("plot", "표-읽기")}
    assert built.defects("dangling_reference") == [
        ("plot", "there is no skill gone-away"),
        ("plot", "there is no skill old-loader"),
    ]


def test_input_depends_on_the_skill_that_makes_it_but_not_on_a_vague_name(tmp_path):
    skills = {
        "measure": skill("Loudness of audio by second.", body="```\nrun.py --wav a.wav --output out/levels.json\n```"),
        "cut": skill("Cut quiet audio where loudness is low.", body="```\ntrim --in levels.json -o result.json\n```"),
        "game": skill("Design platform puzzles.", body="## Inputs\n- `levels.json`: the maps"),
        "mail": skill("Send a letter.", "inputs: [result.json, data]"),
    }
    assert Built(write(tmp_path, skills)).pairs("DEPENDENCY") == {("cut", "measure")}


def test_declared_cycle_is_reported_and_a_guessed_one_is_no_dependency(tmp_path):
    skills = {
        "hen": skill("Lay.", "requires: egg"),
        "egg": skill("Hatch.", "requires: [hen, egg]"),
        "pack": skill("Squeeze.", "inputs: folder\noutputs: archive"),
        "unpack": skill("Expand.", "inputs: archive\noutputs: folder"),
    }
    built = Built(write(tmp_path, skills))
    assert built.defects("cycle") == [("egg", "egg ↔ hen")]
    assert built.pairs("WORKFLOW") == {("pack", "unpack"), ("unpack", "pack")}
    assert built.ranker.prerequisites("hen") == ["egg"]


def test_copies_are_alternatives_and_neighbours_are_capped_for_each_skill(tmp_path):
    text = (SAMPLE / "export-orders" / "SKILL.md").read_text() * 3
    skills = {f"s{n}": skill(f"Cook rice {'quickly' if n % 2 else 'slowly'} w{n} x{n} y{n}.") for n in range(6)}
    skills |= {"export-orders": text, "orders-export": text, "bare": "# Bare\n\nSharpen pencils.\n\nMore."}
    built = Built(write(tmp_path, skills), skills={"neighbours": 2})
    assert built.pairs("ALTERNATIVE") == {("export-orders", "orders-export"), ("orders-export", "export-orders")}
    assert {target for source, target in built.pairs("SEMANTIC") if source == "s0"} <= {"s2", "s4"}
    assert built.defects("duplicate") == [("orders-export", "nearly the same text as export-orders")]
    assert built.defects("missing_description") == [("bare", None)]
    assert built.properties["bare"]["description"] == "Sharpen pencils."


def test_library_without_one_searchable_word_still_builds(tmp_path):
    assert Built(write(tmp_path, {"the": skill("...")})).ids("the thing") == []


def test_llm_fills_only_gaps_and_a_bad_reply_changes_nothing(tmp_path):
    replies = {
        "scan": "```json\n" + json.dumps({"description": "Read paper.", "outputs": ["page images"]}) + "\n```",
        "read": json.dumps({"description": "Wrong.", "inputs": ["page image"], "outputs": ["wrong"]}),
        "junk": '{"inputs": 3}',
        "down": None,
    }
    skills = {
        "scan": "Feed each page in.",
        "read": skill("Recognise the letters on a page of paper.", "outputs: words"),
        "junk": skill("Sweep."),
        "down": skill("Rest."),
        "whole": skill("Mix.", "inputs: flour\noutputs: dough"),
    }
    built = Built(write(tmp_path, skills), Models(ask=lambda _, text: replies[text.split("\n")[0]]))
    described = {name: [own["description"], own["inputs"], own["outputs"]] for name, own in built.properties.items()}
    assert described["scan"] == ["Read paper.", [], ["page images"]]
    assert described["read"] == ["Recognise the letters on a page of paper.", ["page image"], ["words"]]
    assert (described["junk"], described["down"]) == (["Sweep.", [], []], ["Rest.", [], []])
    assert built.pairs("DEPENDENCY") == {("read", "scan")}


def test_feedback_moves_weights_and_brings_in_what_worked():
    need, use = ("export-orders", "DEPENDENCY", "warehouse-login"), ("house-style", "WORKFLOW", "tax-invoice")
    feedback = [
        (["warehouse-login", "export-orders"], False, 2),
        (["house-style", "removed-since", "tax-invoice"], True, 6),
        (["house-style", "clean-orders"], False, 1),
    ]
    before, after = Built(SAMPLE), Built(SAMPLE, feedback=feedback)
    assert after.weights[need] == pytest.approx(before.weights[need] / 2, abs=1e-6)
    assert after.weights.keys() - before.weights.keys() == {use}
    assert after.weights[use] == pytest.approx(5.25 / 7.25, abs=1e-6)
    assert before.ids("세금계산서 작성", 2) == ["tax-invoice"]
    assert after.ids("세금계산서 작성", 2) == ["tax-invoice", "house-style"]


def test_a_short_warning_is_a_caution_and_a_bare_label_is_not(tmp_path):
    built = Built(write(tmp_path, {"wipe": skill("Erase a disk.", body="주의: 복구 불가\n\n**Warning:**\n")}))
    assert built.properties["wipe"]["cautions"] == ["주의: 복구 불가"]
