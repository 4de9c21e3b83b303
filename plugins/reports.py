"""Adds the collections and their build reports to Airflow's UI. Every Airflow process imports this file."""

import asyncio
from importlib import import_module
from typing import Any

from airflow.plugins_manager import AirflowPlugin

from graph_build.config.alerts import AIRFLOW_PATH


class LazyPages:
    """An ASGI app that imports the real one on the first request, and off the API server's event loop."""

    async def __call__(self, *request: Any) -> None:
        pages = await asyncio.to_thread(import_module, "graph_build.orchestration.plugin")
        await pages.app(*request)


class ReportsPlugin(AirflowPlugin):
    name = "graph_build"
    fastapi_apps = [{"name": "graph-build", "app": LazyPages(), "url_prefix": AIRFLOW_PATH}]  # noqa: RUF012
    # A relative address, so that it holds under whatever path Airflow is served at.
    external_views = [  # noqa: RUF012
        {"name": "Graphs", "href": f".{AIRFLOW_PATH}/", "destination": "nav", "url_route": "graphs"}
    ]
