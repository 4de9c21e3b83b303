"""The command that measures a build's ranking."""

from typing import Annotated

import typer

from graph_build.cli.app import AsJson, Name, app, print_json
from graph_build.cli.builds import BuildNumber
from graph_build.cli.search import open_searcher

LISTED_QUESTIONS = 10


@app.command(short_help="Measure the ranking on questions with known answers.")
def evaluate(
    name: Name,
    golden: Annotated[
        str | None, typer.Argument(help="A spreadsheet or a BEIR folder. By default, the configured one.")
    ] = None,
    number: BuildNumber = None,
    as_json: AsJson = False,
) -> None:
    """Measure the ranking after each stage, on questions whose answers are known."""
    searcher = open_searcher(name, number)
    report = searcher.evaluate(golden).as_json()
    for warning in report["degraded"]:
        typer.echo(warning, err=True)
    if as_json:
        print_json({"collection": name, "build": searcher.build.id} | report)
        return
    from graph_build.cli.summary import counted

    figures = ("hit@1", "hit@3", "mrr@10", "all@10")
    typer.echo(f"{counted(report['questions'], 'question')} on build {searcher.build.id}\n")
    typer.echo(f"{'after':<10}" + "".join(f"{figure:>8}" for figure in figures))
    lists = {}
    for stage in report["stages"]:
        typer.echo(f"{stage['stage']:<10}" + "".join(f"{stage[figure]:>8.3f}" for figure in figures))
        lists[f"Ranked lower after {stage['stage']}"] = [
            f"#{row['before']} → #{row['after'] or '-'}  {row['question']}" for row in stage["broke"]
        ]
    for heading, lines in (lists | {"No document answers": report["unanswerable"]}).items():
        if lines:
            more = ["… (--json lists all)"] * (len(lines) > LISTED_QUESTIONS)
            typer.echo("\n  ".join([f"\n{heading} ({len(lines):,}):", *lines[:LISTED_QUESTIONS], *more]))
