"""The record of builds, and the pointer that says which one is live."""

from datetime import datetime
from typing import Any

from psycopg import sql
from psycopg.rows import class_row
from psycopg.types.json import Jsonb
from pydantic_core import to_jsonable_python

from graph_build.config import Collection
from graph_build.errors import GraphBuildError, InputError
from graph_build.history import Build, Check
from graph_build.store.database import Database, scalar


class OvertakenError(GraphBuildError):
    """The live build changed while this one was being made, so its audit no longer holds."""


def begin(database: Database, collection: Collection, fingerprint: str, live: Build | None) -> Build:
    settings = collection.model_dump(mode="json", exclude={"name"})
    database.execute("INSERT INTO graph_build.collections (name) VALUES (%s) ON CONFLICT DO NOTHING", [collection.name])
    number = scalar(
        database,
        "INSERT INTO graph_build.builds (collection, kind, fingerprint, replaces, settings) "
        "VALUES (%s, %s, %s, %s, %s) RETURNING id",
        collection.name,
        collection.kind,
        fingerprint,
        live.id if live else None,
        Jsonb(settings),
    )
    return get(database, collection.name, number)


def _select(database: Database, condition: str, *parameters: object) -> list[Build]:
    with database.cursor(row_factory=class_row(Build)) as cursor:
        return cursor.execute(f"SELECT * FROM graph_build.builds WHERE {condition}", parameters).fetchall()


def get(database: Database, collection: str, number: int) -> Build:
    for build in _select(database, "collection = %s AND id = %s", collection, number):
        return build
    raise InputError(f'"{collection}" has no build {number}. `graph-build status {collection}` lists its builds.')


def live(database: Database, collection: str) -> Build | None:
    found = _select(database, "id = (SELECT live_build FROM graph_build.collections WHERE name = %s)", collection)
    return found[0] if found else None


def require_live(database: Database, collection: str) -> Build:
    if build := live(database, collection):
        return build
    history(database, collection, limit=1)
    raise InputError(f'"{collection}" has no published build yet. `graph-build status {collection}` says why.')


def history(database: Database, collection: str, limit: int = 30) -> list[Build]:
    """The newest builds, newest first. A collection without any is an error."""
    if found := _select(database, "collection = %s ORDER BY id DESC LIMIT %s", collection, limit):
        return found
    known = ", ".join(collections(database))
    hint = f"The collections are: {known}." if known else f"Run `graph-build build PATH --collection {collection}`."
    raise InputError(f'There is no collection "{collection}". {hint}')


def unfinished(database: Database, collection: str) -> list[int]:
    return [build.id for build in _select(database, "collection = %s AND state = 'building'", collection)]


def first_began(database: Database, collection: str) -> datetime:
    query = "SELECT coalesce(min(started_at), now()) FROM graph_build.builds WHERE collection = %s"
    began: datetime = scalar(database, query, collection)
    return began


def collections(database: Database) -> dict[str, datetime | None]:
    """Each collection, with the time of its last good run."""
    return dict(database.execute("SELECT name, last_good_at FROM graph_build.collections ORDER BY name").fetchall())


def record(database: Database, number: int, **fields: Any) -> None:
    """Stores a build's counts, plans or findings."""
    for name, value in fields.items():
        query = sql.SQL("UPDATE graph_build.builds SET {} = %s WHERE id = %s AND state = 'building'")
        database.execute(query.format(sql.Identifier(name)), [Jsonb(to_jsonable_python(value)), number])


def add_seconds(database: Database, number: int, stage: str, seconds: float) -> None:
    """Shards of one stage add up."""
    database.execute(
        "UPDATE graph_build.builds SET seconds = seconds || jsonb_build_object(%(stage)s::text, "
        "round(coalesce((seconds ->> %(stage)s::text)::numeric, 0) + %(seconds)s::numeric, 3)) WHERE id = %(id)s",
        {"stage": stage, "seconds": seconds, "id": number},
    )


def record_audit(database: Database, number: int, checks: list[Check]) -> None:
    passed = bool(checks) and not any(check.blocks for check in checks)
    database.execute(
        "UPDATE graph_build.builds SET checks = %s, state = %s WHERE id = %s AND state IN ('building', 'passed', "
        "'blocked')",
        [Jsonb(to_jsonable_python(checks, inf_nan_mode="null")), "passed" if passed else "blocked", number],
    )


def mark_failed(database: Database, number: int) -> None:
    database.execute("UPDATE graph_build.builds SET state = 'failed' WHERE id = %s AND state = 'building'", [number])


def resume(database: Database, number: int) -> None:
    database.execute("UPDATE graph_build.builds SET state = 'building' WHERE id = %s AND state = 'failed'", [number])


def mark_good_run(database: Database, collection: str) -> None:
    database.execute("UPDATE graph_build.collections SET last_good_at = now() WHERE name = %s", [collection])


def hold_pointer(database: Database, collection: str) -> int | None:
    """The live build's id, which nobody else can change until the transaction ends."""
    query = "SELECT live_build FROM graph_build.collections WHERE name = %s FOR UPDATE"
    number: int | None = scalar(database, query, collection)
    return number


def _point(database: Database, collection: str, number: int) -> None:
    database.execute("UPDATE graph_build.collections SET live_build = %s WHERE name = %s", [number, collection])


def refuse_overtaken(build: Build, current: int | None) -> None:
    if current not in (build.replaces, build.id):
        raise OvertakenError(
            f'Build {build.id} of "{build.collection}" was not published, because build {current} became live after '
            "it began. Build again."
        )


def publish(database: Database, collection: str, number: int, accepted_reason: str | None = None) -> Build:
    """Makes a build live. It needs a stored passing audit, or else a reason for accepting a blocked one."""
    with database.transaction():
        current = hold_pointer(database, collection)
        build = get(database, collection, number)
        if current == number:
            return build
        refuse_overtaken(build, current)
        if build.state != ("blocked" if accepted_reason else "passed"):
            raise InputError(f'Build {number} of "{collection}" cannot be published: it is {build.state}.')
        database.execute(
            "UPDATE graph_build.builds SET state = 'published', published_at = now(), accepted_reason = %s "
            "WHERE id = %s",
            [accepted_reason, number],
        )
        _point(database, collection, number)
        mark_good_run(database, collection)
    return get(database, collection, number)


def roll_back(database: Database, collection: str) -> Build:
    """Returns to the build that the live one replaced."""
    with database.transaction():
        hold_pointer(database, collection)
        current = require_live(database, collection)
        earlier = get(database, collection, current.replaces) if current.replaces else None
        if earlier is None or earlier.state != "published":
            raise InputError(f'Build {current.id} is the oldest that "{collection}" keeps, so it stays live.')
        _point(database, collection, earlier.id)
    return earlier
