"""One Airflow DAG for each collection in graph-build.toml."""

from graph_build.config import Project
from graph_build.orchestration.factory import collection_dag

project = Project.find()
for name in project.entries:
    collection_dag(project, name)
