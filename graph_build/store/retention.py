"""Drops the graphs of builds that nobody needs. Their records stay."""

import psycopg

from graph_build.store import builds, tables
from graph_build.store.database import Database, named_query

# A build that somebody is reading is left for the next time.
LOCK_TIMEOUT = "1s"


def retire(database: Database, collection: str, keep: int) -> list[int]:
    """Never the live build, nor the one that it replaced."""
    return [build for build in _expendable(database, collection, keep) if _retire(database, collection, keep, build)]


def _expendable(database: Database, collection: str, keep: int) -> list[int]:
    rows = database.execute(named_query("expendable_builds"), {"collection": collection, "keep": keep})
    return [build for (build,) in rows]


def _retire(database: Database, collection: str, keep: int, build: int) -> bool:
    try:
        with database.transaction():
            database.execute(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
            # A rollback may have come in between.
            builds.hold_pointer(database, collection)
            if build not in _expendable(database, collection, keep):
                return False
            database.execute(
                "UPDATE graph_build.builds SET findings = '{}', state = CASE WHEN state IN ('building', 'failed') "
                "THEN 'failed' ELSE 'retired' END WHERE id = %s",
                [build],
            )
            tables.drop(database, build)
    except psycopg.errors.LockNotAvailable:
        return False
    return True


def vacuum(database: Database) -> None:
    """Only these tables ever have rows updated or deleted."""
    database.execute("VACUUM (ANALYZE) graph_build.builds, graph_build.collections, graph_build.artefacts")
