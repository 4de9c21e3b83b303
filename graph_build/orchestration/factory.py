"""Makes the DAGs."""

from datetime import timedelta
from typing import Any

import pendulum
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronTriggerTimetable, Param, chain

from graph_build.config import Collection, Project
from graph_build.config.collection import MANUAL
from graph_build.errors import InputError
from graph_build.orchestration import names, tasks

# Only a ServiceError, or a task that was killed, is retried.
RETRIES = {"retries": 2, "retry_delay": timedelta(seconds=30), "execution_timeout": timedelta(hours=6)}
DEFAULTS = Collection(name="defaults")


def collection_dag(project: Project, name: str) -> DAG:
    """A broken entry gets its DAG too, whose runs fail with the cause and alert. An import error would stop all."""
    try:
        collection = project.collection(name)
        problem = None
    except InputError as error:
        collection, problem = DEFAULTS, str(error)
    zone = collection.timezone
    with DAG(
        names.dag_id(name),
        dag_display_name=f"graph_build_{name}",
        description=problem or f'Builds, audits and publishes the {collection.kind} graph "{name}".',
        schedule=None if collection.schedule == MANUAL else CronTriggerTimetable(collection.schedule, timezone=zone),
        start_date=pendulum.datetime(2025, 1, 1, tz=zone),
        catchup=False,
        max_active_runs=1,
        default_args=RETRIES,
        params=_trigger_form(),
        tags=["graph-build", *(["broken"] if problem else [])],
    ) as dag:
        shards: Any = tasks.plan(name)
        chain(
            tasks.analyse.partial(name=name).expand(shard=shards),
            tasks.stage.override(task_id="assemble")(name, shards, "assemble"),
            tasks.stage.override(task_id="load")(name, shards, "load"),
            tasks.stage.override(task_id="statistics")(name, shards, "refresh_statistics"),
            tasks.stage.override(task_id="audit")(name, shards, "audit"),
            tasks.publish.override(outlets=[tasks.asset(name)])(name, shards),
            [tasks.mirror(name), tasks.retire(name)],
            tasks.announce(name),
            [tasks.alert(name), _done()],
        )
    return dag


def maintenance_dag() -> DAG:
    with DAG(
        names.MAINTENANCE_DAG,
        description="Retires old builds and caches, vacuums, and checks plans and freshness.",
        schedule=CronTriggerTimetable("30 */6 * * *", timezone=DEFAULTS.timezone),
        start_date=pendulum.datetime(2025, 1, 1, tz=DEFAULTS.timezone),
        catchup=False,
        max_active_runs=1,
        default_args=RETRIES,
        tags=["graph-build"],
    ) as dag:
        chain(tasks.maintain(), [tasks.alert_on_maintenance.override(task_id="alert")(), _done()])
    return dag


def _done() -> EmptyOperator:
    """A run takes its colour from its last tasks. With `alert` alone, a delivered alert would turn it green."""
    return EmptyOperator(task_id="done", trigger_rule="none_failed")


def _trigger_form() -> dict[str, Param]:
    return {
        "action": Param(
            tasks.BUILD,
            type="string",
            enum=list(tasks.ACTIONS),
            title="Action",
            description="A full rebuild uses no cache. A dry run audits, but publishes nothing. Accept publishes a "
            "blocked build. Roll back makes the previous build live.",
        ),
        "reason": Param(None, type=["null", "string"], title="Reason", description="Needed to accept a build."),
        "build": Param(
            None, type=["null", "integer"], title="Build", description="The build to accept. By default, the newest."
        ),
    }
