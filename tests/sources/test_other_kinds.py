import pytest

from graph_build.config import Collection, Project
from graph_build.errors import InputError
from graph_build.sources.faq import read_faq
from tests.apis.tools import get, openapi, tool, write

SKILL = "---\ndescription: Say hello.\n---\n# Greet\nWave first.\n"


@pytest.mark.parametrize("whole_folder", [False, True])
@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("spec.json", openapi({"/pets": get()}), "api"),
        ("spec.yaml", "swagger: '2.0'\npaths: {/pets: {get: {}}}", "api"),
        ("tools.json", {"tools": [tool("ping")]}, "api"),
        ("greet/SKILL.md", SKILL, "skills"),
    ],
)
def test_sources_of_another_kind_name_the_option(tmp_path, name, content, kind, whole_folder):
    file = write(tmp_path / name, content)
    with pytest.raises(InputError, match=f"--kind {kind}"):
        read_faq(Collection(name="c", sources=str(tmp_path) if whole_folder else file))


def test_a_skill_is_read_as_faqs_on_request(tmp_path):
    corpus = read_faq(Collection(name="c", kind="faq", sources=write(tmp_path / "SKILL.md", SKILL)))
    assert "Wave first." in "".join(corpus.records["text"])


def test_faqs_about_an_api_are_read_even_beside_its_description(tmp_path):
    write(tmp_path / "faq.json", [{"question": "Is there an openapi file?", "answer": "Yes, with all parameters."}])
    write(tmp_path / "spec.yaml", "swagger: '2.0'\npaths: {/pets: {get: {}}}")
    assert read_faq(Collection(name="c", sources=str(tmp_path))).records.height == 1


@pytest.mark.parametrize(
    ("kind", "section", "key", "value", "meant"),
    [
        *(
            (kind, "api", key, "file", "api")
            for kind in (None, "skills")
            for key in ("dependencies", "sequences", "verdicts")
        ),
        ("api", "skills", "neighbours", 2, "skills"),
        ("api", "columns", "answer", "body", "faq"),
    ],
)
def test_a_setting_of_another_kind_is_refused(kind, section, key, value, meant):
    with pytest.raises(InputError, match=f"no use for {key}.*--kind {meant}"):
        Project().collection("c", {"kind": kind, section: {key: value}})


@pytest.mark.parametrize("kind", ["faq", "api", "skills"])
def test_the_stored_settings_of_any_kind_are_valid(kind):
    collection = Collection(name="c", kind=kind)
    assert Project(entries={"c": collection.model_dump(mode="json")}).collection("c") == collection
