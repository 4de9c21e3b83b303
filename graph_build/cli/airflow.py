"""The command that runs a local Airflow."""

import time
from typing import Annotated

import typer

from graph_build.cli.app import ConfigFile, app, open_database
from graph_build.cli.build import show_files
from graph_build.errors import BuildBlockedError, InputError


@app.command()
def airflow(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The UI's port, on 127.0.0.1.")] = 8080,
    once: Annotated[
        str | None, typer.Option("--run", metavar="NAME", help="Run this collection's DAG once instead, with no UI.")
    ] = None,
    config: ConfigFile = None,
) -> None:
    """Start a local Airflow with a DAG for each collection in graph-build.toml."""
    from graph_build.config import Environment, Project, collection_name
    from graph_build.orchestration.local import LocalAirflow

    project = Project.find(config)
    if not project.path or not project.entries:
        raise InputError(
            "There are no collections. Write a graph-build.toml with [collections.NAME] and its `sources`."
        )
    if once and collection_name(once) not in project.entries:
        raise InputError(f'{project.path} has no collection "{once}". It has: {", ".join(project.entries)}.')
    local = LocalAirflow(Environment.read().home / "airflow", project.path, lambda line: typer.echo(line, err=True))
    if not once:
        with open_database():  # keeps the private cluster up between tasks
            local.serve(port)
        return

    from graph_build.cli.progress import showing_progress
    from graph_build.cli.summary import show_build
    from graph_build.history import Build
    from graph_build.pipeline.run import Run
    from graph_build.pipeline.stages import describe_block
    from graph_build.store import builds

    with Run(project.collection(once), Environment.read()) as run:
        name, database = run.name, run.database

        def newest_build() -> Build | None:
            return builds.history(database, name, limit=1)[0] if name in builds.collections(database) else None

        known, started = newest_build(), time.monotonic()
        with showing_progress() as observer:
            failure = local.run_once(name, observer)
        newest = newest_build()
        if newest and newest.id > (known.id if known else 0) and newest.state in ("published", "blocked"):
            show_build(newest, newest.state, newest.seconds)
            show_files(run, newest)
            if newest.state == "blocked":
                raise BuildBlockedError(describe_block(newest))
        elif not failure:
            live = builds.require_live(database, name)
            show_build(live, "unchanged", live.seconds, details=True)
            show_files(run, live)
    if failure:
        raise failure
    typer.echo(f"\nThe DAG run took {time.monotonic() - started:.0f} s.", err=True)
