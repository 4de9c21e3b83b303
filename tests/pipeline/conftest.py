import pytest

from graph_build.korean.tagger import Tagger
from tests.shared_kiwi import shared_kiwi


@pytest.fixture(autouse=True)
def kiwi_uses(monkeypatch):
    """A list that grows whenever Kiwi is used."""
    uses = []
    monkeypatch.setattr(Tagger, "_kiwi", property(lambda self: uses.append(1) or shared_kiwi(self)))
    return uses
