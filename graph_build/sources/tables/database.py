"""A PostgreSQL query as a source: postgresql://USER@HOST/DATABASE#QUERY, or postgresql+env://VARIABLE#QUERY."""

import os
import re

import psycopg
from psycopg.conninfo import conninfo_to_dict

from graph_build.errors import InputError, ServiceError
from graph_build.sources import limits
from graph_build.sources.table import Table, name_columns
from graph_build.sources.tables.nested import as_text

_FORMS = (
    "Write postgresql://USER@HOST/DATABASE#SELECT …, or postgresql+env://VARIABLE#SELECT … with the URL in VARIABLE."
)
_CONNECT_SECONDS = 10


def read_query(source: str, place: str) -> Table:
    address, _, query = source.partition("#")
    if re.match(r"[^/]*//[^/\s]*:\S*@", source) or re.search(r"[?&](?:ssl)?password=", address):
        raise InputError(
            f"{place}: a password must not be written in a source. {_FORMS} PGPASSWORD and .pgpass work too."
        )
    if not query.strip():
        raise InputError(f"{place}: there is no query. {_FORMS}")
    rows, size = [], 0
    with _connect(address, place) as connection:
        connection.read_only = True
        cursor = connection.cursor()
        try:
            for row in cursor.stream(query):
                rows.append(list(map(as_text, row)))
                limits.check_unpacked_size(size := size + sum(map(len, rows[-1])) + len(row), place)
        except psycopg.Error as error:
            kind = ServiceError if isinstance(error, psycopg.OperationalError) else InputError
            raise kind(f"{place}: the query failed: {error.diag.message_primary or error}.") from None
        header = [column.name for column in cursor.description or []]
    if not rows:
        raise InputError(f"{place}: the query returned no rows. Check the query and the table.")
    return Table(place, name_columns(header, rows), [f"row {number}" for number in range(1, len(rows) + 1)])


def _connect(address: str, place: str) -> psycopg.Connection:
    scheme, _, variable = address.partition("://")
    if scheme.endswith("+env"):
        if not variable.isidentifier():
            raise InputError(f"{place}: this is not the name of an environment variable. {_FORMS}")
        if not (address := os.environ.get(variable, "")):
            raise InputError(f"{place}: the environment variable {variable} is not set. Put the database's URL in it.")
    # libpq's own messages quote parts of the address, which in a mistyped one are parts of the password.
    try:
        timeout = conninfo_to_dict(address).get("connect_timeout", _CONNECT_SECONDS)
        return psycopg.connect(address, connect_timeout=timeout, client_encoding="utf8")
    except psycopg.ProgrammingError:
        raise InputError(f"{place}: the address is not a PostgreSQL URL. Percent-encode any @, / or % in it.") from None
    except psycopg.OperationalError as error:
        cause = re.search(r"authentication failed|no password supplied|does not exist|refused|timeout", str(error))
        raise ServiceError(
            f"{place}: cannot connect ({cause[0] if cause else 'unreachable'}). Check the server, the database's name, "
            "the user and the password."
        ) from None
