"""Connecting to PostgreSQL, and bringing its schema up to date."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.resources import files
from typing import Any, TypeAlias

import psycopg
from psycopg.conninfo import conninfo_to_dict

from graph_build.config import Environment
from graph_build.errors import GraphBuildError, InputError, ServiceError
from graph_build.store.cluster import private_cluster

Database: TypeAlias = psycopg.Connection[tuple[Any, ...]]

CONNECT_TIMEOUT_SECONDS = 10
# libpq gives a failed connection no SQLSTATE. A server that speaks another language is merely tried again.
_TURNED_AWAY = re.compile(r'authentication failed|no password supplied|pg_hba\.conf|FATAL: .*" does not exist')
_SQL = files("graph_build.sql")


def named_query(name: str) -> str:
    return (_SQL / "queries" / f"{name}.sql").read_text(encoding="utf-8")


@contextmanager
def database_url(environment: Environment) -> Iterator[str]:
    """The configured server, else the private cluster, which runs for as long as the context lasts."""
    if environment.database_url:
        # Airflow and SQLAlchemy users write the driver into the scheme.
        yield re.sub(r"^postgres(ql)?\+\w+://", "postgresql://", environment.database_url)
    else:
        with private_cluster(environment.home) as url:
            yield url


@contextmanager
def connect(environment: Environment) -> Iterator[Database]:
    """An autocommitting connection to an up-to-date schema."""
    with ExitStack() as stack:
        url = stack.enter_context(database_url(environment))
        stack.enter_context(database_errors())
        database = stack.enter_context(psycopg.connect(autocommit=True, prepare_threshold=None, **_parameters(url)))
        if (encoding := database.info.parameter_status("server_encoding")) != "UTF8":
            raise InputError(f"The database's encoding is {encoding}. Use one created with ENCODING 'UTF8'.")
        migrate(database)
        yield database


@contextmanager
def database_errors() -> Iterator[None]:
    """Turns the driver's errors into ours."""
    try:
        yield
    except psycopg.errors.InsufficientPrivilege as error:
        raise GraphBuildError(
            f"PostgreSQL refused: {error.diag.message_primary}. The role needs CREATE on the database, or to own "
            "the schema graph_build."
        ) from None
    except psycopg.Error as error:
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, psycopg.errors.DiskFull):
            raise ServiceError(f"PostgreSQL's disk is full ({cause}). Free some space, and run again.") from None
        if isinstance(error, psycopg.OperationalError):
            setting = "GRAPH_BUILD_DATABASE_URL or the Airflow connection"
            if _TURNED_AWAY.search(cause):
                raise GraphBuildError(f"PostgreSQL refused: {cause}. Check {setting}.") from None
            raise ServiceError(f"PostgreSQL failed: {cause}. Check the server, and {setting}.") from None
        raise GraphBuildError(f"PostgreSQL refused: {cause}.") from None


def _parameters(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        given = None
    # libpq's own message quotes the URL, and a stray @ or / moves a part of the password into the host or database.
    if given is None or any("@" in str(given.get(part, ""))[1:] for part in ("host", "port", "dbname")):
        raise InputError(
            "GRAPH_BUILD_DATABASE_URL is not understood. Write postgresql://user:password@host:5432/database, "
            "with any @, / or % in the password percent-encoded."
        )
    defaults = {
        "connect_timeout": CONNECT_TIMEOUT_SECONDS,
        # So that a connection which a firewall has dropped in silence is given up in minutes, not hours.
        "keepalives_idle": 60,
        "keepalives_interval": 10,
        "tcp_user_timeout": 120_000,
        "application_name": "graph-build",
    }
    return {**defaults, **given, "client_encoding": "UTF8"}


def migrate(database: Database) -> None:
    """Applies the migrations that the database lacks, all or none. Without any, a read-only role gets through."""
    migrations = sorted((_SQL / "migrations").iterdir(), key=lambda file: file.name)
    if _version(database) < len(migrations):
        with database.transaction():
            database.execute("SELECT pg_advisory_xact_lock(hashtext('graph_build'), 0)")
            # IF NOT EXISTS would still demand the right to create a schema.
            if not database.execute("SELECT FROM pg_namespace WHERE nspname = 'graph_build'").rowcount:
                database.execute("CREATE SCHEMA graph_build")
            database.execute(
                "CREATE TABLE IF NOT EXISTS graph_build.migrations "
                "(name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
            )
            for migration in migrations[_version(database) :]:
                database.execute(migration.read_bytes())
                database.execute("INSERT INTO graph_build.migrations (name) VALUES (%s)", [migration.name])
    elif _version(database) > len(migrations):
        raise GraphBuildError("A newer release of graph-build has migrated this database. Upgrade this one.")


def _version(database: Database) -> int:
    if scalar(database, "SELECT to_regclass('graph_build.migrations')") is None:
        return 0
    return int(scalar(database, "SELECT count(*) FROM graph_build.migrations"))


def scalar(database: Database, query: str | psycopg.sql.Composed, *parameters: object) -> Any:
    """The first value of the first row, or None."""
    row = database.execute(query, parameters or None).fetchone()
    return row[0] if row else None


def claim(database: Database, purpose: str, collection: str, *, wait: bool) -> bool:
    """Takes a lock that lasts until the connection ends, however it ends. Says whether it was had."""
    function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    query = f"SELECT {function}(hashtext('graph_build.' || %s), hashtext(%s))"
    return scalar(database, query, purpose, collection) is not False
