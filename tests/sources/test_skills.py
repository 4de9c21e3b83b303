import os
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.errors import InputError
from graph_build.kind import REPEAT
from graph_build.sources.front_matter import split_front_matter
from graph_build.sources.skills import read_skills
from tests.skills.library import collection, skill, write

CLEAN = '---\nname: plot\ndescription: "차트: draw issue #4"\nrequires: [load-data, clean]\n---\n# Plot\n\n본문\n'


def read(folder, skills):
    return read_skills(collection(write(folder, skills)))


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp949"),
        unicodedata.normalize("NFD", CLEAN),
        "\n<!-- licence -->\n" + CLEAN.replace("---\n", "---  \n"),
        CLEAN.replace('"', ""),
        CLEAN.replace('#4"', "#4"),
        CLEAN.replace('"차트: draw issue #4"', ">-\n  차트: draw\n  issue #4"),
        CLEAN.replace('"차트: draw issue #4"', "차트: draw\n  issue #4\n# a comment"),
        CLEAN.replace("description: ", "Description:"),
        CLEAN.replace("\n---\n", "\n\n"),
        CLEAN.removeprefix("---\n"),
        CLEAN.replace("name: plot", "name: plot\nhint: [a] {b"),
        CLEAN.replace("[load-data, clean]", "load-data, clean"),
        CLEAN.replace("[load-data, clean]", "[load-data, clean"),
        CLEAN.replace("[load-data, clean]", "\n\t- load-data # why\n\t- clean"),
        CLEAN.replace("[load-data, clean]", "\n- name: load-data\n  version: 2\n- skill: clean"),
        CLEAN.replace("[load-data, clean]", "{skills: [load-data, clean], bins: [git]}"),
        CLEAN.replace("[load-data, clean]", "{load-data: ^1.0, clean: '*', env: [KEY]}"),
        CLEAN.replace("requires", "depends_on"),
        CLEAN.replace("requires", "metadata:\n  dependencies"),
        CLEAN.replace("requires", "metadata:\n  vendor:\n    depends"),
    ],
)
def test_skill_as_people_type_it_reads_as_a_clean_one(tmp_path, typed):
    [record] = read(tmp_path, {"plot": typed}).records.select("id", "name", "description", "needs", "body").rows()
    assert record == ("plot", "plot", "차트: draw issue #4", ["load-data", "clean"], "# Plot\n\n본문")


def test_values_stay_text_and_tags_run_nothing(tmp_path):
    matter = f"name: !!python/object/apply:os.mkdir ['{tmp_path}/made']\ntags: [no, 1.10, 2030-13-45]\nrequires: none"
    records = read(tmp_path, {"plot": skill("yes", matter)}).records
    assert records.select("description", "tags", "needs").rows() == [("yes", ["no", "1.10", "2030-13-45"], [])]
    assert not (tmp_path / "made").exists()


def test_aliases_are_expanded_once(tmp_path):
    levels = "".join(f"  - &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(15))
    assert read(tmp_path, {"a": skill("x", f"tags:\n  - &a0 [one]\n{levels}")}).records["tags"].to_list() == [["one"]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "neither a description nor any text"),
        ("가나다라".encode()[:-1] + b"\xff\xff\xd8", "not UTF-8"),
        ("x" * 1_000_001, "more than 1,000,000 characters"),
        (skill("x" * 50_001), "more than 50,000 characters"),
        (skill("x", "tags: " + "[" * 3000 + "]" * 3000), "nested more than 20"),
        (skill("x", "tags: " + "[" * 30 + "]" * 30), "nested more than 20"),
        (skill("x", f"requires: {list(range(201))}"), "more than 200 needs"),
    ],
    ids=range(7),
)
def test_unusable_skill_is_rejected_with_its_place_and_spares_the_others(tmp_path, text, reason):
    corpus = read(tmp_path, {"bad": text, "good": CLEAN})
    [(place, cause, _)] = corpus.rejects.rows()
    assert (corpus.records["id"].to_list(), place) == (["good"], "bad/SKILL.md")
    assert reason in cause


def test_folder_name_that_is_not_utf8_is_rejected(tmp_path):
    corpus = read(tmp_path, {os.fsdecode(b"\xb0\xa1"): CLEAN, "good": CLEAN})
    assert corpus.rejects["reason"].to_list() == ["its path is not UTF-8. Rename the folder"]


def test_namesakes_are_all_kept_and_a_copy_is_a_repeat(tmp_path):
    corpus = read(tmp_path, {"a/plot": CLEAN, "b/plot": skill("other"), "c/plot": CLEAN, "d/plot": skill("third")})
    assert corpus.extras["locations"].rows() == [
        (name, f"{tmp_path}/{parent}/plot/SKILL.md")
        for name, parent in [("plot", "a"), ("plot~2", "b"), ("plot~3", "d")]
    ]
    assert corpus.rejects["reason"].to_list() == [REPEAT]


def test_one_skill_is_named_after_its_folder_however_it_is_reached(tmp_path, monkeypatch):
    decomposed = unicodedata.normalize("NFD", "차트")
    monkeypatch.chdir(write(tmp_path, {decomposed: CLEAN}) / decomposed)
    for source in (".", "SKILL.md", f"../{decomposed}/"):
        located = read_skills(collection(source)).extras["locations"]
        assert located.rows() == [("차트", f"{tmp_path}/{decomposed}/SKILL.md")]


def test_source_without_a_usable_skill_is_refused(tmp_path):
    with pytest.raises(InputError, match="hidden folder"):
        read(tmp_path, {".claude/skills/plot": CLEAN})
    with pytest.raises(InputError, match=r"No skill could be read\. empty/SKILL\.md"):
        read(tmp_path, {"empty": ""})


@given(st.lists(st.sampled_from([*"[]{}:,&*!|>'\"#?-\n\t a", "\ntags:", "\n  ", '"\\UFFFFFFFF"', "\0"]), max_size=30))
def test_no_broken_entry_costs_the_description_or_the_body(pieces):
    matter, body = split_front_matter(f"---\ndescription: kept\nother: {' '.join(pieces)}\n---\nbody")
    assert (matter["description"].strip(), body.strip()) == ("kept", "body")
