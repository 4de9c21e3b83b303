"""Commands that change what is live."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graph_build.cli.apis import Dependencies, Sequences, Verdicts, api_settings
from graph_build.cli.app import AsJson, ConfigFile, Name, app, print_json
from graph_build.cli.builds import show_status
from graph_build.cli.sources import AnswerColumn, CategoryColumn, IdColumn, QuestionColumn, source_settings
from graph_build.errors import InputError, raise_first

if TYPE_CHECKING:
    from graph_build.history import Build
    from graph_build.pipeline.run import Run


@contextmanager
def _running(
    name: str, config: Path | None, overrides: dict[str, Any] | None = None, *, alerting: bool = False
) -> Iterator["Run"]:
    # Nothing here multiplies dense matrices at length, and idle BLAS threads spin while the libraries load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The process is short-lived and its data is in columns, so collecting cycles would only slow the imports.
    gc.disable()
    # Great Expectations loads these optional backends whenever it finds them, and no stage has a use for them.
    for backend in ("sqlalchemy", "boto3"):
        sys.modules.setdefault(backend, None)  # type: ignore[arg-type]
    from graph_build.cli.progress import showing_progress
    from graph_build.config import Environment, Project
    from graph_build.pipeline import notices
    from graph_build.pipeline.run import Run
    from graph_build.pipeline.settings import find_collection

    # From cron, a broken file or a dead database that holds the settings is a failed night like any other.
    bare = Run(Project().collection(name), Environment.read())
    with bare, notices.alerting(bare) if alerting else nullcontext():
        collection = find_collection(name, config, overrides)
    with showing_progress() as observer, Run(collection, Environment.read(), observer) as run:
        yield run
    gc.freeze()


def show_files(run: "Run", build: "Build") -> None:
    from graph_build.pipeline.rejects import rejects_location
    from graph_build.pipeline.reports import report_location

    if rejected := build.counts["rejected_rows"]:
        typer.echo(f"Rows that could not be built: {rejected}. They are listed in {rejects_location(run)}.", err=True)
    if report := report_location(run, build.id):
        typer.echo(f"Report: {report}", err=True)


@app.command()
def build(
    collection: Annotated[str, typer.Option("--collection", "-c", metavar="NAME", help="The collection to build.")],
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="Files or folders. By default, those configured or last used."),
    ] = None,
    kind: Annotated[str | None, typer.Option(help="The kind of graph: faq (the default), api or skills.")] = None,
    embedder: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="An embedding model for search: a Hugging Face name or a folder."),
    ] = None,
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    id_column: IdColumn = None,
    category_column: CategoryColumn = None,
    dependencies: Dependencies = None,
    sequences: Sequences = None,
    verdicts: Verdicts = None,
    full: Annotated[bool, typer.Option("--full", help="Build even if nothing changed, and use no cache.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Build and audit, but publish nothing.")] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Build a graph, audit it, and publish it if it passes."""
    overrides = source_settings(paths, question_column, answer_column, id_column, category_column)
    overrides |= api_settings(dependencies, sequences, verdicts)
    folder = embedder and embedder.startswith(".") and str(Path(embedder).absolute())
    overrides |= {"kind": kind, "embedder": {"model": folder or embedder} if embedder else None}
    with _running(collection, config, overrides, alerting=not dry_run) as run:
        from graph_build.pipeline import operations

        outcome = operations.build(run, full=full, dry_run=dry_run)
    if as_json:
        print_json(outcome.as_json())
    else:
        from graph_build.cli.summary import show_build

        show_build(outcome.build, outcome.status, outcome.seconds)
    show_files(run, outcome.build)
    raise_first(outcome.failures)


@app.command()
def accept(
    name: Name,
    reason: Annotated[str, typer.Option(help="Why the build is right after all. It is recorded with the build.")],
    number: Annotated[int | None, typer.Option("--build", help="The blocked build. By default, the newest.")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Publish a blocked build on purpose."""
    with _running(name, config) as run:
        from graph_build.pipeline import operations

        operations.accept(run, reason, number)
        failures = operations.follow_up(run)
        show_status(run.database, name, as_json)
    raise_first(failures)


@app.command()
def rollback(name: Name, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Make the previous build live again."""
    with _running(name, config) as run:
        from graph_build.pipeline import operations

        operations.roll_back(run)
        failures = operations.follow_up(run)
        show_status(run.database, name, as_json)
    raise_first(failures)


@app.command()
def mirror(name: Name, config: ConfigFile = None) -> None:
    """Bring Neo4j up to the live build."""
    with _running(name, config) as run:
        from graph_build.pipeline import operations

        if not run.environment.neo4j_url:
            raise InputError("There is no Neo4j to mirror to. Set GRAPH_BUILD_NEO4J_URL.")
        raise_first(operations.follow_up(run))
    typer.echo(f'Neo4j holds the live build of "{name}".')


@app.command(short_help="Retire old builds, and alert on stale collections.")
def maintain(config: ConfigFile = None) -> None:
    """Retire old builds and caches, vacuum, check plans, and alert on stale collections."""
    from graph_build.config import Environment
    from graph_build.pipeline import maintenance

    raise_first(maintenance.maintain(config, Environment.read(), typer.echo))
