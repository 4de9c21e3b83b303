"""Lets Airflow find the DAG files inside the installed package."""

from importlib.resources import files
from typing import Any

from airflow.dag_processing.bundles.local import LocalDagBundle


class InstalledDags(LocalDagBundle):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(path=str(files("graph_build.dags")), **kwargs)
