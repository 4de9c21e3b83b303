"""One real Kiwi for each dictionary, for all builds in a process, since loading it takes a second."""

from functools import cache

from graph_build.korean.tagger import Tagger

_load = Tagger._kiwi.func


@cache
def _for_dictionary(dictionary):
    return _load(Tagger(dictionary))


def shared_kiwi(tagger):
    return _for_dictionary(tuple(tagger._dictionary))
