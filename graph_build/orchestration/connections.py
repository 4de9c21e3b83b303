"""Credentials from Airflow connections, which win over the environment's."""

from dataclasses import replace
from urllib.parse import quote, urlencode

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException
from psycopg.pq import Conninfo

from graph_build.config import Environment
from graph_build.orchestration import names


def task_environment() -> Environment:
    environment = Environment.read()
    if postgres := _find(names.POSTGRES_CONNECTION):
        # The extra field may also hold options of Airflow's own hook, which libpq would refuse.
        known = {option.keyword.decode() for option in Conninfo.get_defaults()}
        options = urlencode({k: v for k, v in postgres.extra_dejson.items() if k in known}, quote_via=quote)
        environment = replace(environment, database_url=_url("postgresql", postgres) + (options and f"?{options}"))
    if neo4j := _find(names.NEO4J_CONNECTION):
        typed = neo4j.conn_type or ""
        scheme = neo4j.extra_dejson.get("scheme") or (typed if typed.startswith(("bolt", "neo4j")) else "neo4j")
        environment = replace(environment, neo4j_url=_url(scheme, neo4j))
    if alerts := _find(names.ALERTS_CONNECTION):
        environment = replace(environment, alert_urls=tuple((alerts.password or "").split()))
    return environment


def _find(name: str) -> Connection | None:
    try:
        connection: Connection = Connection.get(name)
    except AirflowNotFoundException:
        return None
    return connection


def _url(scheme: str, connection: Connection) -> str:
    login, password, host, database = (
        quote(part or "", safe="")
        for part in (connection.login, connection.password, connection.host, connection.schema)
    )
    credentials = login and f"{login}{password and ':'}{password}@"
    return f"{scheme}://{credentials}{host}{f':{connection.port}' if connection.port else ''}/{database}"
