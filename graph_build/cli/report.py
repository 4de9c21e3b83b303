"""The command that writes a build's report."""

from pathlib import Path
from typing import Annotated

import typer

from graph_build.cli.app import AsJson, Name, app, open_database, print_json


@app.command()
def report(
    name: Name,
    number: Annotated[int | None, typer.Option("--build", help="The build. By default, the newest audited.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="By default, its place in the work folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a build's report as one HTML file, and print where it is."""
    from graph_build.config import Environment
    from graph_build.pipeline import reports
    from graph_build.pipeline.work import WorkFolder
    from graph_build.store import builds

    work_url = Environment.read().work_url
    work = WorkFolder(work_url)
    with open_database() as database:
        history = builds.history(database, name)
        if number is None:
            number = next((build for build in history if build.checks), history[0]).id
        page = reports.fullest_report(database, work, name, number).encode()
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(page)
    else:
        work.write(reports.report_file(name, number), page)
    location = str(out or f"{work_url}/{reports.report_file(name, number)}")
    if as_json:
        print_json({"collection": name, "build": number, "file": location})
    else:
        typer.echo(location)
