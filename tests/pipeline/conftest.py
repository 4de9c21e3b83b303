from functools import cache

import pytest

from graph_build.korean.tagger import Tagger

_load_kiwi = Tagger._kiwi.func


@cache
def _shared_kiwi(dictionary):
    return _load_kiwi(Tagger(dictionary))


@pytest.fixture(autouse=True)
def kiwi_uses(monkeypatch):
    """One real Kiwi for all builds, since loading it takes a second. The list grows whenever it is used."""
    uses = []
    monkeypatch.setattr(Tagger, "_kiwi", property(lambda self: uses.append(1) or _shared_kiwi(tuple(self._dictionary))))
    return uses
