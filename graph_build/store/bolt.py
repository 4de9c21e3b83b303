"""Connecting to Neo4j, and running the statements in sql/cypher."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j import exceptions

from graph_build.errors import GraphBuildError, InputError, ServiceError

SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")
# For connecting, and for repeating a transaction after a deadlock or a lost connection.
PATIENCE_SECONDS = 5
# A transaction is held in the server's heap until it commits.
TRANSACTION_ROWS = 2_000
_SETTING = "GRAPH_BUILD_NEO4J_URL"


@dataclass(frozen=True)
class Address:
    uri: str
    auth: tuple[str, str] | None = field(repr=False)
    database: str | None


def parse_url(url: str) -> Address:
    try:
        parts = urlsplit(url.strip())
        database = unquote(parts.path.strip("/"), errors="strict")
        user, password = (unquote(part or "", errors="strict") for part in (parts.username, parts.password))
        (parts.hostname or "").encode("idna")
        # A bare /, ? or # in the password moves a part of it into the port, the database or the query.
        stray = parts.query or parts.fragment or "@" in parts.path or "/" in database
        if (
            parts.scheme in SCHEMES
            and parts.hostname
            and parts.port != 0
            and not stray
            and bool(user) == bool(password)
        ):
            uri = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
            return Address(uri, (user, password) if user else None, database or None)
    except ValueError:
        pass  # Its message may quote the password.
    raise InputError(
        f"{_SETTING} is not understood. Write neo4j://user:password@host:7687/database, with any /, ?, # or % in "
        f"the password percent-encoded. The scheme is one of {', '.join(SCHEMES)}."
    )


@cache
def _statement(name: str, kind: str) -> str:
    # Labels and types cannot be parameters. Inside backticks only a backtick, or an escape for one, ends the name.
    if "`" in kind or "\\" in kind:
        raise InputError(f"The kind {kind!r} cannot name a Neo4j label or type. Remove its backticks and backslashes.")
    text = (files("graph_build.sql") / "cypher" / f"{name}.cypher").read_text(encoding="utf-8")
    return text.replace("{kind}", kind)


@dataclass(frozen=True)
class Bolt:
    """A session whose statements all concern one collection."""

    session: neo4j.Session
    collection: str

    def run(self, name: str, kind: str = "", **parameters: Any) -> list[list[Any]]:
        """One statement in a transaction of its own. Reads go to the writer too, which is never behind."""
        text = _statement(name, kind)
        return self.session.execute_write(lambda tx: tx.run(text, parameters, collection=self.collection).values())

    def unwind(self, name: str, rows: Sequence[object], kind: str = "") -> list[list[Any]]:
        return [found for batch in _transactions(rows) for found in self.run(name, kind, rows=batch)]

    def unwind_grouped(self, name: str, rows: Sequence[tuple[Any, ...]], kind: str) -> None:
        """Rows in a run with the same first value go as [that value, their rests], so that it is looked up once."""
        for batch in _transactions(rows):
            self.run(
                name, kind, rows=[[first, [row[1:] for row in run]] for first, run in groupby(batch, itemgetter(0))]
            )


def _transactions(rows: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (rows[at : at + TRANSACTION_ROWS] for at in range(0, len(rows), TRANSACTION_ROWS))


@contextmanager
def connect(url: str, collection: str) -> Iterator[Bolt]:
    address = parse_url(url)
    try:
        with (
            neo4j.GraphDatabase.driver(
                address.uri,
                auth=address.auth,
                connection_timeout=PATIENCE_SECONDS,
                connection_acquisition_timeout=PATIENCE_SECONDS * 2,
                max_transaction_retry_time=PATIENCE_SECONDS,
                telemetry_disabled=True,
                # Otherwise each label or property that is not there yet is logged as a warning.
                notifications_min_severity="OFF",
            ) as driver,
            driver.session(database=address.database) as session,
        ):
            # The driver does not repeat a statement outside a transaction, so a server that is down fails at once.
            session.run(_statement("ping", "")).consume()
            yield Bolt(session, collection)
    except (exceptions.Neo4jError, exceptions.DriverError, OSError) as error:
        raise _translate(error, address) from None


def _translate(error: Exception, address: Address) -> GraphBuildError:
    where = f"Neo4j at {address.uri}"
    code = getattr(error, "code", None) or ""
    cause = str(getattr(error, "message", None) or error).strip().partition("\n")[0].rstrip(".:")
    if isinstance(error, exceptions.AuthError) or code.endswith((".AuthenticationRateLimit", ".CredentialsExpired")):
        return InputError(f"{where} refused the user name or password ({code}). Correct them in {_SETTING}.")
    if code.endswith(".DatabaseNotFound"):
        return InputError(f"{where} has no database {address.database!r}. Correct it in {_SETTING}, or leave it out.")
    if code.endswith(".Forbidden"):
        return InputError(f"{where} refused: {cause}. The user needs to write, and to create labels and constraints.")
    if isinstance(error, exceptions.ConfigurationError):
        return InputError(f"{where} cannot be used: {cause}. The mirror needs Neo4j 5.26 or later.")
    if isinstance(error, exceptions.ClientError) and not error.is_retryable() and ".Transaction." not in code:
        return GraphBuildError(f"{where} refused: {cause} ({code}).")
    return ServiceError(f"{where} failed: {cause}. Check the server and {_SETTING}, then run again.")
