"""Options and commands for API graphs."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graph_build.cli.app import AsJson, Name, app, open_database, print_json
from graph_build.errors import InputError

if TYPE_CHECKING:
    from graph_build.apis.flows import Flows
    from graph_build.history import Build

Dependencies = Annotated[
    str | None, typer.Option(metavar="FILE", help='For APIs: a table of "prerequisite" and "tool".')
]
Sequences = Annotated[str | None, typer.Option(metavar="FILE", help="For APIs: call sequences that were observed.")]
Verdicts = Annotated[str | None, typer.Option(metavar="FILE", help="For APIs: the filled-in file of `api review`.")]

commands = typer.Typer(help="Use and review the edges of an API graph.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(commands, name="api")


class Shape(StrEnum):
    chain = "chain"
    fork = "fork"
    collider = "collider"


def api_settings(dependencies: str | None, sequences: str | None, verdicts: str | None) -> dict[str, Any]:
    """The command line's part of a collection's settings. Its paths start here, not at the configuration file."""
    from graph_build.config.section import anchored

    given = {"dependencies": dependencies, "sequences": sequences, "verdicts": verdicts}
    return {"api": {name: anchored(path) for name, path in given.items() if path}}


def _live(name: str) -> tuple["Build", dict[str, bytes]]:
    from graph_build.store import builds, tables

    with open_database() as database:
        build = builds.require_live(database, name)
        if build.kind != "api":
            raise InputError(f'"{name}" is a graph of the kind "{build.kind}". Name one built with --kind api.')
        return build, tables.read_artefacts(database, build.id)


def _flows(name: str) -> "Flows":
    from graph_build.apis.flows import Flows

    return Flows(_live(name)[1])


@commands.command()
def cascade(name: Name, as_json: AsJson = False) -> None:
    """Show how many pairs of parameters each step of the filter removed."""
    findings = _live(name)[0].findings
    if as_json:
        print_json({key: findings[key] for key in ("cascade", "pruned_outputs", "classifier")})
        return
    typer.echo(f"{'step':<12}{'removed':>18}{'left':>18}")
    for row in findings["cascade"]:
        typer.echo(f"{row['step']:<12}{row['removed']:>18,}{row['left']:>18,}")
    pruned = ", ".join(f"{row['outputs']:,} ({row['reason']})" for row in findings["pruned_outputs"])
    typer.echo(f"\nOutputs pruned beforehand: {pruned or 'none'}.")


@commands.command()
def producers(
    name: Name,
    api: Annotated[str | None, typer.Argument(help="The operation's id.")] = None,
    parameter: Annotated[str | None, typer.Argument(metavar="INPUT", help="One of its inputs.")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many operations.")] = 5,
    gold: Annotated[str | None, typer.Option(metavar="FILE", help="Known pairs: report how they rank.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rank the operations that can produce an input."""
    from graph_build.sources.apis.knowledge import read_dependencies

    if gold and not api:
        figures = _flows(name).rank_producers(read_dependencies(gold))
        lines = [f"{figure:<12}{value:>8}" for figure, value in figures.items()]
    elif api and parameter and not gold:
        rows = _flows(name).producers(api, parameter).head(k).to_dicts()
        figures = {"producers": rows}
        line = "{0}. {source_api}  {output_param}  ({strength}, {weight:.2f})  {evidence}"
        lines = [line.format(rank, **row).rstrip() for rank, row in enumerate(rows, 1)]
    else:
        raise InputError("Give either an operation and one of its inputs, or --gold FILE.")
    print_json(figures) if as_json else typer.echo("\n".join(lines))


@commands.command()
def sample(
    name: Name,
    shape: Annotated[Shape, typer.Option(help="How the operations feed each other.")] = Shape.chain,
    size: Annotated[int, typer.Option(min=3, max=5, help="Operations in a subset.")] = 3,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many subsets.")] = 10,
    seed: Annotated[int, typer.Option(help="The same seed gives the same subsets.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Sample operations that strong edges join, for writing requests that need several tools."""
    from graph_build.apis.subsets import sample_subsets

    subsets = sample_subsets(_flows(name).edges.filter(strength="strong"), shape.value, size, count, seed)
    for subset in subsets:
        lines = map("{source_api} [{output_param}] → {target_api} [{input_param}]\n".format_map, subset["edges"])
        print_json(subset) if as_json else typer.echo("".join(lines))
    if len(subsets) < count:
        typer.echo(f"Only {len(subsets)} of this shape and size were found.", err=True)


@commands.command()
def review(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    limit: Annotated[int, typer.Option(min=1, help="How many uncertain pairs.")] = 200,
) -> None:
    """Export the least certain pairs, for someone to give verdicts on."""
    from graph_build.sources.apis.writing import write_review

    write_review(pairs := _flows(name).for_review(limit), out)
    typer.echo(
        f"{out} has {pairs['verdict'].null_count():,} pairs to review. Write strong, weak or none under "
        f'"verdict", then build with --verdicts {out}.'
    )


@commands.command()
def hints(name: Name, out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the files.")]) -> None:
    """Write the sources again, with dependency hints in their descriptions."""
    from graph_build.apis.flows import Flows
    from graph_build.apis.hints import add_hints
    from graph_build.apis.ranker import ApiRanker
    from graph_build.config import Collection
    from graph_build.kind import Models
    from graph_build.sources.apis.catalogue import read_catalogue
    from graph_build.sources.apis.writing import write_definitions

    build, artefacts = _live(name)
    if any(Path(source).resolve() in out.resolve().parents for source in build.settings["sources"]):
        raise InputError(
            f"{out}: it lies among the sources, so the next build would read it too. Choose another folder."
        )
    catalogue = read_catalogue(build.settings["sources"])
    ranker = ApiRanker(artefacts, Collection(name=name), Models())
    if {operation.id for operation in catalogue.operations} != set(ranker.documents()["id"]):
        raise InputError(f'The sources of "{name}" no longer have the operations of its live build. Build it again.')
    hinted = add_hints(catalogue.operations, Flows(artefacts), ranker.prerequisites)
    files = write_definitions(catalogue, out)
    typer.echo(f"Operations with hints: {hinted:,} of {len(catalogue.operations):,}. Files in {out}: {len(files):,}.")
