"""Which tools or skills were used together, and whether that worked."""

import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import polars as pl

from graph_build.errors import InputError
from graph_build.store import builds, tables
from graph_build.store.database import Database

FEEDBACK = pl.Schema({"used": pl.List(pl.String), "worked": pl.Boolean(), "times": pl.Int64()})
# Several times the steps of a long agent run.
MAX_USED = 200
SHOWN_ID_LENGTH = 200
# The kinds of graph that learn from feedback, each with the kind of node whose labels are its hit ids.
_USABLE = {"api": "Api", "skills": "Skill"}


class Use(NamedTuple):
    """`place` begins any message about it."""

    used: Sequence[str]
    worked: bool
    place: str = ""


def record(database: Database, collection: str, used: list[str], worked: bool) -> None:
    """`used` lists hit ids of the live build, in the order in which they were used."""
    record_all(database, collection, [Use(used, worked)])


def record_all(database: Database, collection: str, uses: Sequence[Use]) -> None:
    """All of them, or none if one is wrong."""
    live = builds.require_live(database, collection)
    if live.kind not in _USABLE:
        raise InputError(
            f'"{collection}" is of kind {live.kind}. Feedback is for collections of kind {" or ".join(_USABLE)}.'
        )
    ids = {_composed(label): label for label in tables.read_labels(database, live.id, _USABLE[live.kind])["label"]}
    rows = [(collection, live.kind, _checked(use, ids, collection), use.worked) for use in uses]
    statement = "COPY graph_build.feedback (collection, kind, used, worked) FROM STDIN"
    with database.cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def _checked(use: Use, ids: Mapping[str, str], collection: str) -> list[str]:
    place = f"{use.place}: " if use.place else ""
    if len(use.used) > MAX_USED:
        raise InputError(f"{place}Feedback names {len(use.used):,} ids. Name at most {MAX_USED}, those of one task.")
    used = [_composed(typed) for typed in use.used]
    if len(set(used)) < 2:
        raise InputError(f"{place}Feedback is about what was used together. Name at least two different ids.")
    for typed in used:
        if typed not in ids:
            shown = typed[:SHOWN_ID_LENGTH].encode(errors="replace").decode()
            guess = "".join(f' Did you mean "{close}"?' for close in get_close_matches(shown, ids, n=1))
            raise InputError(
                f'{place}The live build of "{collection}" has no "{shown}".{guess} Use the ids that a search shows, '
                "each as one argument."
            )
    return [ids[typed] for typed in used]


def read(database: Database, collection: str, kind: str) -> pl.DataFrame:
    """A sorted FEEDBACK table. It may name ids that the sources have since lost."""
    rows = database.execute(
        "SELECT used, worked, count(*) FROM graph_build.feedback WHERE collection = %s AND kind = %s GROUP BY 1, 2",
        [collection, kind],
    )
    # Sorted here, because the server's order depends on its locale.
    return pl.DataFrame(sorted(rows), FEEDBACK, orient="row")
