import pytest

from tests.apis.tools import SAMPLE, Built, write


@pytest.fixture(scope="session")
def shop():
    return Built(SAMPLE, dependencies=str(SAMPLE / "dependencies.tsv"))


@pytest.fixture
def built(tmp_path):
    """Builds a description. Further files are given by their text."""

    def build(description, models=None, **texts):
        suffixes = {"dependencies": "tsv", "verdicts": "csv", "sequences": "jsonl"}
        files = {name: write(tmp_path / f"{name}.{suffixes[name]}", text) for name, text in texts.items()}
        return Built(write(tmp_path / "apis.json", description), models, **files)

    return build
