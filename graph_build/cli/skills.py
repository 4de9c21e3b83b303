"""The command that gives an agent its skills."""

from typing import Annotated

import typer

from graph_build.cli.app import AsJson, Name, app, print_json
from graph_build.cli.builds import BuildNumber
from graph_build.errors import InputError


@app.command()
def bundle(
    name: Name,
    task: Annotated[str, typer.Argument(metavar="TASK", help="What the agent is to do, in a few words or in full.")],
    budget: Annotated[int, typer.Option(help="The most tokens that the bundle may take.")] = 2000,
    number: BuildNumber = None,
    as_json: AsJson = False,
) -> None:
    """Print the skills for a task, prerequisites first: path, summary and cautions."""
    from graph_build.pipeline.searching import checked_question, open_search
    from graph_build.skills.ranker import SkillRanker

    searcher = open_search(name, build=number)
    if not isinstance(searcher.ranker, SkillRanker):
        raise InputError(f'"{name}" is of kind {searcher.build.kind}. Bundles are for collections of kind skills.')
    found = searcher.ranker.bundle(checked_question(task), budget)
    notes = list(found.degraded)
    if found.omitted:
        notes.append(f"No room in {budget:,} tokens for: {', '.join(found.omitted)}. Raise --budget to get them.")
    elif not found.skills:
        notes.append("No skill matches.")
    for note in notes:
        typer.echo(note, err=True)
    if as_json:
        print_json(found.as_json())
    elif found.skills:
        typer.echo(found.text)
