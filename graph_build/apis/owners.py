"""What an output belongs to: a bare `id` is of no use until it is known to be a movie's."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

import polars as pl

from graph_build.apis.catalogue import Catalogue, Subject, meaningful
from graph_build.apis.vocabulary import Phrase, phrase

Owners = dict[Phrase, float]  # each with how sure it is

SURE, LIKELY, POSSIBLE = 1.0, 0.85, 0.55
# A field speaks for a kind of thing if this share of the objects that have it are of that kind.
TELLING = 0.6
_SAID_OWNER = re.compile(
    r"(?i)\b(?:id|identifier|name|number|code) (?:of|for) (?:the |an? |this |each )?(\w+(?: \w+)?)"
)


@lru_cache(1 << 16)
def said_owner(description: str) -> Phrase:
    """As in "The ID of the album"."""
    found = _SAID_OWNER.search(description)
    return meaningful(phrase(found[1])) if found else ()


def find_owners(catalogue: Catalogue, things: Collection[str]) -> dict[tuple[int, str], Owners]:
    """For each object in a result, by operation and path. `things` are the nouns that some input identifies."""
    objects = (
        catalogue.outputs.with_columns(
            parent=pl.col("path").str.replace(r"\.?[^.]*$", ""), name=pl.col("path").str.extract(r"([^.]*)$")
        )
        .group_by("api", "parent", maintain_order=True)
        .agg(pl.col("owner").first(), "name")
    )
    services = catalogue.apis["service"].to_list()
    chosen: dict[int, list[str]] = defaultdict(list)
    for api, choices in catalogue.inputs.filter("required", role="choice").select("api", "choices").iter_rows():
        chosen[api] += [word for word in phrase(choices) if word in things]
    owners: dict[tuple[int, str], Owners] = {}
    identified = {}
    for api, parent, schema, names in objects.iter_rows():
        if named := _last_noun(parent):
            own = {named: SURE}
        else:
            # /trending/{media_type} returns whichever kind of thing it is asked for.
            own = dict.fromkeys(((word,) for word in chosen[api]), LIKELY) | dict(
                _returned(catalogue.subjects[api], things)
            )
        for noun in _schema_nouns(schema):
            if thing := next((word for word in noun if word in things), None):
                # Of PaymentCancellation, only the last word says what it is.
                sure = SURE if noun[-1] in things else POSSIBLE
                own[noun if sure == SURE else (thing,)] = max(sure, own.get((thing,), 0))
        owners[api, parent] = own
        if "id" in names:
            identified[api, parent] = services[api], frozenset(names) - {"id"}
    _infer_from_fields(owners, identified, things)
    return owners


@lru_cache(1 << 16)
def _last_noun(path: str) -> Phrase:
    return next((noun for step in reversed(path.split(".")) if (noun := meaningful(phrase(step)))), ())


@lru_cache(1 << 16)
def _schema_nouns(schema: str) -> list[Phrase]:
    return [noun for name in schema.split(" | ") if (noun := meaningful(phrase(name.rpartition(".")[2])))]


def _returned(subject: Subject, things: Collection[str]) -> Iterator[tuple[Phrase, float]]:
    """/movies/popular returns movies, and /movies/{id}/similar may."""
    for at, noun in reversed(list(enumerate(subject.nouns))):
        is_last = at == len(subject.nouns) - 1
        if is_last:
            yield noun, SURE
        if noun[-1] in things:
            yield noun, SURE if is_last or at >= subject.free_from else POSSIBLE
            return
        if thing := next((word for word in reversed(noun) if word in things), None):
            yield (thing,), POSSIBLE
            return


def _infer_from_fields(
    owners: Mapping[tuple[int, str], Owners],
    identified: Mapping[tuple[int, str], tuple[str, frozenset[str]]],
    things: Collection[str],
) -> None:
    """An entry of `cast` is a person if it has the fields that only persons have."""
    holders: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    known = {
        place: {noun[-1] for noun, sure in owners[place].items() if sure == SURE and noun[-1] in things}
        for place in identified
    }
    for (service, fields), thing in {(identified[place], thing) for place in identified for thing in known[place]}:
        for name in fields:
            holders[service, name][thing] += 1
    telling = {
        field: thing
        for field, counts in holders.items()
        for thing, count in counts.most_common(1)
        if count >= TELLING * counts.total()
    }
    for place, (service, fields) in identified.items():
        if not known[place]:
            votes = Counter(telling[service, name] for name in fields if (service, name) in telling)
            for thing, count in votes.most_common(1):
                if count >= TELLING * votes.total() and (count > 1 or len(fields) > 2):
                    owners[place][thing,] = LIKELY
