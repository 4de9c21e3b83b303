"""The stages as Airflow tasks. The pipeline is imported inside them, because DAG files are parsed every 30 seconds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from airflow.sdk import Asset, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from graph_build.config import Collection, Project
from graph_build.config.collection import MAX_NAME_LENGTH
from graph_build.errors import BuildBlockedError, GraphBuildError, InputError, ServiceError, machine_errors
from graph_build.orchestration import names

if TYPE_CHECKING:
    from graph_build.pipeline.run import Run, Ticket

BUILD, FULL_REBUILD, DRY_RUN, ACCEPT, ROLL_BACK = ACTIONS = ("build", "full rebuild", "dry run", "accept", "roll back")
FAILURE = "failure"

# A ticket for each shard: none if there is nothing to build.
Shards = list[dict[str, Any]]


def asset(name: str) -> Asset:
    # Airflow's database takes only ASCII in a URI, and one that it refuses would stop every DAG of the file.
    return Asset(name=f"graph_build/{name[:MAX_NAME_LENGTH]}", uri=f"graph_build/{quote(name[:MAX_NAME_LENGTH])}")


def _log(stage: str, done: int, total: int) -> None:
    print(f"{names.PROGRESS_MARK} {stage}" + (f": {done} of {total}" if total else ""), flush=True)


@contextmanager
def _reporting() -> Iterator[None]:
    """Leaves the cause of a failure for the alert task, and retries only what a retry can mend."""
    try:
        with machine_errors():
            yield
    except AirflowSkipException:
        raise
    except Exception as error:
        from graph_build.pipeline.notices import explain

        cause = {"message": explain(error), "status": getattr(error, "exit_status", 1)}
        get_current_context()["ti"].xcom_push(FAILURE, cause)
        if isinstance(error, ServiceError):
            if (instance := get_current_context()["ti"]).try_number <= instance.max_tries:
                _log("retry", 0, 0)
            raise
        raise AirflowFailException(cause["message"]) from (None if isinstance(error, GraphBuildError) else error)


@contextmanager
def _running(name: str, collection: Collection | None = None) -> Iterator["Run"]:
    from graph_build.orchestration.connections import task_environment
    from graph_build.pipeline.run import Run

    with _reporting(), Run(collection or Project.find().collection(name), task_environment(), _log, alone=False) as run:
        yield run


@contextmanager
def _building(name: str, shard: dict[str, Any]) -> Iterator["Run"]:
    from graph_build.pipeline.operations import continuing
    from graph_build.store.builds import OvertakenError

    with _running(name) as run:
        try:
            with continuing(run, _ticket(shard)):
                yield run
        except OvertakenError as error:
            if _action() == DRY_RUN:
                raise
            raise AirflowSkipException(str(error)) from None  # `publish` says whether it matters


def _ticket(shard: dict[str, Any]) -> "Ticket":
    from graph_build.pipeline.run import Ticket

    return Ticket(**shard["ticket"])


def _action() -> str:
    return str(get_current_context()["params"]["action"])


@task
def plan(name: str) -> Shards:
    """Read the sources, and see whether anything has changed."""
    from graph_build.pipeline import stages

    if _action() in (ACCEPT, ROLL_BACK):
        return []
    with _running(name) as run:
        ticket = stages.plan(run, full=_action() == FULL_REBUILD)
    return [{"ticket": asdict(ticket), "index": index} for index in range(ticket.shards)]


@task
def analyse(name: str, shard: dict[str, Any]) -> None:
    """Analyse one shard of the text that is not in the cache."""
    from graph_build.pipeline import stages

    with _building(name, shard) as run:
        stages.analyse(run, _ticket(shard), shard["index"])


@task
def stage(name: str, shards: Shards, function: str) -> None:
    from graph_build.pipeline import stages

    with _building(name, shards[0]) as run:
        getattr(stages, function)(run, _ticket(shards[0]))


@task(trigger_rule="none_failed")
def publish(name: str, shards: Shards | None, **context: Any) -> None:
    """Move the pointer. Skipped when it stays where it is, so that an Asset event always means a new live build."""
    from graph_build.pipeline import operations, stages

    with _running(name) as run:
        if _action() == ACCEPT:
            live = operations.accept(run, context["params"]["reason"] or "", context["params"]["build"]).id
        elif _action() == ROLL_BACK:
            live = operations.roll_back(run).id
        elif shards and _action() != DRY_RUN and stages.publish(run, _ticket(shards[0])):
            live = _ticket(shards[0]).build
        else:
            raise AirflowSkipException("Nothing to publish.")
    context["outlet_events"][asset(name)].extra = {"collection": name, "build": live}


@task(trigger_rule="none_failed")
def mirror(name: str) -> None:
    """Bring Neo4j to the live build. It runs on unchanged nights too, to heal a sync that was cut short."""
    from graph_build.pipeline import stages

    with _running(name) as run:
        if _action() == DRY_RUN or not run.environment.neo4j_url:
            raise AirflowSkipException("No mirror.")
        stages.mirror(run)


@task(trigger_rule="none_failed")
def retire(name: str) -> list[int]:
    """Drop the builds that are no longer kept."""
    from graph_build.pipeline import stages

    with _running(name) as run:
        return stages.retire(run)


@task(trigger_rule="none_failed")
def announce(name: str) -> None:
    """Tell of a recovery, and of warnings that are new."""
    from graph_build.pipeline import notices

    if _action() != DRY_RUN:
        with _running(name) as run:
            notices.report_success(run)


@task(trigger_rule="one_failed")
def alert(name: str) -> None:
    """Tell of a failure once its retries are spent. As a task of its own, it also covers one that was killed."""
    from graph_build.pipeline import notices, stages

    failed, cause = _failure()
    print(f"{names.FAILURE_MARK} {cause['status']} {cause['message']}")
    shards = get_current_context()["ti"].xcom_pull(task_ids="plan")
    try:
        collection = Project.find().collection(name)
    except InputError:
        collection = _stand_in(name)
    with _running(name, collection) as run:
        if shards:
            stages.abandon(run, _ticket(shards[0]))
        if _action() == DRY_RUN:
            return
        if shards and cause["status"] == BuildBlockedError.exit_status:
            notices.report_block(run, _ticket(shards[0]).build)
        else:
            notices.report_failure(run, failed, cause["message"])


def _failure() -> tuple[str, dict[str, Any]]:
    """The task of this run that failed, and the cause that it left."""
    instance = get_current_context()["ti"]
    states = instance.get_task_states(dag_id=instance.dag_id, run_ids=[instance.run_id])[instance.run_id]
    # Airflow names a mapped task's instance <task>_<index>.
    failed, _, index = next((key for key, state in states.items() if state == "failed"), "plan").partition("_")
    return failed, instance.xcom_pull(task_ids=failed, key=FAILURE, map_indexes=int(index or -1)) or {
        "message": "The task was stopped from outside, or ran out of memory or time. See its log in Airflow.",
        "status": 1,
    }


def _stand_in(name: str) -> Collection:
    """For an alert about an entry that is itself what is broken, perhaps in its very name."""
    try:
        return Project().collection(name)
    except InputError:
        return Collection(name=names.dag_id(name)[:MAX_NAME_LENGTH])


@task
def maintain() -> None:
    """Retire old builds and caches, vacuum, check statistics and plans, and check freshness."""
    from graph_build.orchestration.connections import task_environment
    from graph_build.pipeline import maintenance

    with _reporting():
        if failures := maintenance.maintain(None, task_environment(), print):
            transient = all(isinstance(failure, ServiceError) for failure in failures)
            raise (ServiceError if transient else GraphBuildError)(" ".join(map(str, failures)))


@task(trigger_rule="one_failed")
def alert_on_maintenance() -> None:
    """Tell of a failure that maintenance could not tell of itself, as when it was killed. None is told twice."""
    from graph_build.orchestration.connections import task_environment
    from graph_build.pipeline import maintenance

    with _reporting():
        maintenance.report_failure(task_environment(), _failure()[1]["message"])
