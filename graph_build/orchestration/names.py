"""The names by which Airflow and its users know our objects."""

import re

MAINTENANCE_DAG = "graph_build.maintenance"
BUNDLES = '[{"name": "graph-build", "classpath": "graph_build.orchestration.bundle.InstalledDags", "kwargs": {}}]'
POSTGRES_CONNECTION = "graph_build_postgres"
NEO4J_CONNECTION = "graph_build_neo4j"
ALERTS_CONNECTION = "graph_build_alerts"
# Begins the line in which the alert task logs the exit status and the cause of a failed run.
FAILURE_MARK = "graph-build failed with status"
# Begins the line in which a task logs its stage, and the steps done and in all.
PROGRESS_MARK = "graph-build is at"


def dag_id(collection: str) -> str:
    """ASCII, because Airflow accepts a Hangul id but then loses it between a task and its API in `dags test`.

    It is valid even for a name that is not, so that its entry can be shown failing.
    """
    spelt = collection if collection.isascii() else "xn--" + collection.encode("punycode").decode()
    return "graph_build_" + re.sub(r"[^\w.-]|\.(?=\.)", "_", spelt)[:200]
