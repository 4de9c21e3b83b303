"""The names under which inputs ask for a value and outputs offer one. Pairs are found by joining on them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import polars as pl

from graph_build.apis import vocabulary as v
from graph_build.apis.catalogue import RESULT, Catalogue, Subject, alternatives, meaningful
from graph_build.apis.owners import LIKELY, POSSIBLE, SURE, find_owners, said_owner
from graph_build.apis.vocabulary import Phrase, phrase
from graph_build.search.identifiers import stem

# `fit` says how surely the key names the value. `named` is false for a key that was taken from a description.
KEYS = pl.Schema({"row": pl.UInt32, "key": pl.String, "fit": pl.Float64, "named": pl.Boolean})
# The fit of a name without its first words: originAirportId takes an airportId.
SHORTENED = 0.8
# The fit of the last words of an owner: a production company is a company, an account transfer perhaps a transfer.
NARROWER = 0.9
DESCRIPTION_WORDS = 16

_Key = tuple[str, float, bool]
_ID, _NAME = phrase("id"), phrase("name")


@lru_cache(1 << 17)
def _key(stems: Phrase) -> str:
    """Equal for user_name and username."""
    return stem("".join(stems))


def _is_generic(name: Phrase) -> bool:
    return all(word in v.GENERIC or word in v.FREE_TEXT for word in name)


@lru_cache(1 << 17)
def _endings(name: Phrase, fit: float) -> list[_Key]:
    shorter = (name[at:] for at in range(max(len(name) - 3, 1), len(name)))
    # One word of a longer name, such as the date of birth_date, is too little.
    keys = [(name, fit), *((ending, fit * SHORTENED) for ending in shorter if len(ending) > 1)]
    return [(_key(stems), fit, True) for stems, fit in keys if not _is_generic(stems)]


@lru_cache(1 << 17)
def _owned(owner: Phrase, name: Phrase, fit: float) -> list[_Key]:
    if owner[-1:] == name[:1]:
        return []
    starts = range(max(len(owner) - 3, 0), len(owner))
    return [(_key(owner[at:] + name), fit if at == 0 else fit * NARROWER, True) for at in starts]


@lru_cache(1 << 16)
def _sentence(description: str) -> list[_Key]:
    stems = phrase(description)
    return [(" ".join(sorted(set(stems))), SURE, False)] if 1 < len(stems) <= DESCRIPTION_WORDS else []


@lru_cache(1 << 16)
def _described(description: str) -> list[_Key]:
    stems = phrase(description)[:DESCRIPTION_WORDS]
    pairs = [pair for first, second in pairwise(stems) for pair in ((first, second), (second, first))]
    # An abbreviation in capitals, such as ISBN, names a value by itself.
    single = [(word,) for word in stems if word.upper() in description and word.isascii() and len(word) > 2]
    return [(_key(found), SURE, False) for found in pairs + single if not _is_generic(found)] + _sentence(description)


def _input_owner(path: str, description: str, route: str, subject: Subject) -> Phrase:
    if f"{{{path}}}" in route:
        return meaningful(phrase(route.partition(f"{{{path}}}")[0].rstrip("/").rpartition("/")[2].rpartition("}")[2]))
    if parent := meaningful(phrase(path.rpartition(".")[0].rpartition(".")[2])):
        return parent
    return said_owner(description) or (subject.nouns[-1] if subject.nouns else ())


def wanted(catalogue: Catalogue, inputs: pl.DataFrame) -> tuple[pl.DataFrame, set[str]]:
    """The keys of the inputs, and the nouns that those among them identify."""
    routes = catalogue.apis["path"].to_list()
    rows: list[tuple[int, str, float, bool]] = []
    things: set[str] = set()
    for row, api, path, description, role, required, in_route in inputs.select(
        "row", "api", "path", "description", "role", "required", "in_route"
    ).iter_rows():
        subject = catalogue.subjects[api]
        keys = list(_described(description)) if required or role == "handle" else []
        for name in alternatives(path.rpartition(".")[2]):
            owner = _input_owner(path, description, routes[api], subject) if in_route or _is_generic(name) else ()
            if not _is_generic(name):
                keys += _endings(name, SURE)
                things.update(name[-2:-1] if role == "handle" else ())
                if in_route and owner[-1:] == name[-1:]:  # /namespaces/{namespace}
                    keys += _owned(owner, _ID, SURE) + _owned(owner, _NAME, SURE)
                    things.add(owner[-1])
                elif in_route and name[-1] in v.HANDLES:  # /shows/{series_id}
                    keys += _owned(owner, _ID, LIKELY)
            # The name of a thing that is being made, or searched for, comes from the user.
            elif role == "handle" or (role == "label" and subject.action not in ("create", "search")):
                keys += _owned(owner, name, SURE)
                things.update(owner[-1:] if role == "handle" else ())
        rows += [(row, *key) for key in keys]
    return _best(rows), things


def offered(catalogue: Catalogue, things: set[str], asked: set[str]) -> pl.DataFrame:
    """The keys of the outputs, of those that are `asked` for. `own` marks a key that is an output's own name."""
    owners = find_owners(catalogue, things)
    titles = catalogue.apis.select(pl.concat_str("id", "name", separator=" ")).to_series().to_list()
    rows = []
    for row, api, path, description in catalogue.outputs.select("row", "api", "path", "description").iter_rows():
        parent, _, last = path.rpartition(".")
        name = phrase(last)
        own = _endings(name, SURE) if name else []
        if path == RESULT:
            keys = list(_implied(catalogue.subjects[api], titles[api]))
        else:
            keys = list(_sentence(description))
            if len(name) == 1:
                said = said_owner(description) if name[0] in v.GENERIC else ()
                for owner, fit in owners[api, parent].items():
                    keys += _owned(owner, name, fit if not said or owner[-1] in said else fit * POSSIBLE)
                keys += _owned(said, name, LIKELY) + _owned(said[:1], name, LIKELY)
        rows += [(row, *key) for key in own if key[0] in asked]
        rows += [(row, key, fit, False) for key, fit, _ in keys if key in asked]
    return _best(rows).rename({"named": "own"})


def _implied(subject: Subject, title: str) -> Iterator[_Key]:
    """Without a schema: list_orders gives the ids of orders, and get_time_zone a time zone."""
    if v.SIGN_IN.search(title):
        for credential in ("session id", "session token", "token", "access token", "auth token"):
            yield from _endings(phrase(credential), SURE)
    if subject.nouns and subject.action in ("read", "list", "search", "create"):
        noun = subject.nouns[-1]
        is_verb = len(subject.nouns) > 1 and noun[0] in v.ACTION_OF and len(noun) == 1  # /orders/search
        noun = subject.nouns[-2] if is_verb else noun
        for handle in ("id", "number", "name"):
            yield from _owned(noun, phrase(handle), SURE if handle == "id" else LIKELY)
        if subject.action != "create":
            yield from (
                (_key(noun[at:]), SURE if noun[-1] in v.HANDLES else LIKELY, False)
                for at in range(len(noun))
                if not _is_generic(noun[at:])
            )


def _best(rows: list[tuple[int, str, float, bool]]) -> pl.DataFrame:
    table = pl.DataFrame(rows, KEYS, orient="row")
    return table.sort("row", "key", "named", "fit").unique(["row", "key"], keep="last", maintain_order=True)
