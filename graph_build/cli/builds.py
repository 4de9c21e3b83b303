"""Commands that read what is stored."""

import os
import signal
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graph_build.cli.app import AsJson, Name, app, open_database, print_json

if TYPE_CHECKING:
    from graph_build.store.database import Database

BuildNumber = Annotated[int | None, typer.Option("--build", min=1, help="The build. By default, the live one.")]


def show_status(database: "Database", name: str, as_json: bool) -> None:
    from graph_build.store import builds

    history, live = builds.history(database, name), builds.live(database, name)
    if as_json:
        listed = [
            {"build": build.id, "live": live is not None and build.id == live.id}
            | build.model_dump(mode="json", exclude={"id", "collection", "settings", "findings"})
            for build in history
        ]
        print_json({"collection": name, "build": live.id if live else None, "builds": listed})
    else:
        from graph_build.cli.summary import show_history

        show_history(live, history)


@app.command()
def status(name: Name, as_json: AsJson = False) -> None:
    """Show which build is live, and the recent builds."""
    with open_database() as database:
        show_status(database, name, as_json)


@app.command()
def diff(
    name: Name,
    before: Annotated[int | None, typer.Argument(help="By default, the build that was live when AFTER began.")] = None,
    after: Annotated[int | None, typer.Argument(help="By default, the newest audited build.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say what changed between two builds."""
    from graph_build.cli.summary import show_difference
    from graph_build.pipeline.diff import choose, compare

    with open_database() as database:
        difference = compare(database, *choose(database, name, before, after))
    if as_json:
        checks = [{"name": now.name, "before": was.observed, "after": now.observed} for was, now in difference.checks]
        numbers = {"collection": name, "before": difference.before, "after": difference.after}
        print_json(numbers | difference.changes | {"checks": checks})
    else:
        show_difference(difference)


@app.command()
def export(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    format: Annotated[str, typer.Option(help="jsonl, parquet, graphml or neo4j.")] = "jsonl",
    number: BuildNumber = None,
    as_json: AsJson = False,
) -> None:
    """Write a build's nodes and edges as files."""
    from graph_build.store import builds, tables
    from graph_build.store.export import export as write

    with open_database() as database:
        build = builds.get(database, name, number) if number else builds.require_live(database, name)
        graph = tables.read_graph(database, build.id)
    files = [str(path) for path in write(graph, format, out, name)]
    if as_json:
        print_json({"collection": name, "build": build.id, "files": files})
    else:
        typer.echo(f"Wrote {graph.nodes.height:,} nodes and {graph.edges.height:,} edges to {', '.join(files)}.")


@app.command()
def sql(query: Annotated[str | None, typer.Argument(help="Without one, psql asks for queries.")] = None) -> None:
    """Run SQL against the graph's database, with psql."""
    from psycopg.conninfo import conninfo_to_dict, make_conninfo

    from graph_build.config import Environment
    from graph_build.store.cluster import find_program
    from graph_build.store.database import database_url

    with open_database(), database_url(Environment.read()) as url:
        parameters = {"client_encoding": "UTF8", **{key: str(value) for key, value in conninfo_to_dict(url).items()}}
        # The password goes by the environment, where other users cannot list it.
        secret = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
        command = [str(find_program("psql")), make_conninfo(**parameters), *(["--command", query] if query else [])]
        signal.signal(signal.SIGINT, lambda *_: None)  # in psql, Ctrl-C only cancels a query
        finished = subprocess.run(command, env=os.environ | secret)
    raise typer.Exit(2 if finished.returncode else 0)
