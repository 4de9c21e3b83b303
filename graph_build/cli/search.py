"""The command that asks a build questions."""

import gc
import os
import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from graph_build.cli.app import AsJson, Name, app, print_json
from graph_build.cli.builds import BuildNumber
from graph_build.errors import InputError

if TYPE_CHECKING:
    from graph_build.pipeline.searching import Searcher
    from graph_build.search.results import Result

PASSAGE_WIDTH = 300


def open_searcher(name: str, number: int | None) -> "Searcher":
    # One question is too little work to share out, and idle BLAS threads spin while the libraries load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # it would only slow the imports
    from graph_build.pipeline.searching import open_search

    searcher = open_search(name, build=number)
    gc.freeze()
    gc.enable()
    return searcher


def _read_queries(location: str) -> list[tuple[str | None, str | None]]:
    """Checked before the first is asked, so that a run does not end halfway."""
    from graph_build.pipeline.golden import read_queries
    from graph_build.pipeline.searching import checked_question

    rows = read_queries(location).rows()
    for key, text in rows:
        try:
            if text:
                checked_question(text)
        except InputError as error:
            raise InputError(f'{location}, query "{key}": {error}') from None
    return rows


def _show(result: "Result") -> None:
    from graph_build.cli.previews import excerpt

    for rank, hit in enumerate(result.hits, 1):
        typer.echo(f"{rank}. [{hit.id}] {hit.title}".rstrip() + f"  ({hit.score:.3f})")
        lines = [excerpt(hit.text, PASSAGE_WIDTH)]
        details = {name: value if isinstance(value, list) else [value] for name, value in hit.details.items() if value}
        lines += [f"{name}: {', '.join(map(str, values))}" for name, values in details.items()]
        lines.append(" → ".join(f"{name} {score:.3f} (#{at or '-'})" for name, (score, at) in hit.stages.items()))
        lines.append(" ".join(hit.path))
        typer.echo(textwrap.indent("\n".join(filter(None, lines)), "   "))
    _show_doubt(result)


def _show_doubt(result: "Result", *, err: bool = False) -> None:
    if not result.hits:
        typer.echo("Nothing matches.", err=err)
    elif not result.answerable:
        typer.echo(f"Confidence is low ({result.confidence:.2f}): the collection may hold no answer.", err=err)


@app.command()
def search(
    name: Name,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="QUESTION", help='A "quoted phrase" in it ranks first.')
    ] = None,
    k: Annotated[int, typer.Option("-k", help="How many documents.")] = 3,
    queries: Annotated[
        str | None, typer.Option(metavar="FILE", help='Many questions, as lines of {"_id", "text"}.')
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each hit's score and rank after each stage, and its graph path.")
    ] = False,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Print what to give an answering model: passages and facts.")
    ] = False,
    number: BuildNumber = None,
    as_json: AsJson = False,
) -> None:
    """Find the documents that answer a question."""
    question = " ".join(words) if words else None
    if (question is None) == (queries is None):
        raise InputError('After the collection, give either a question or --queries FILE: search NAME "QUESTION".')
    if explain and evidence:
        raise InputError("--explain is about the ranking, and --evidence leaves hits out. Use one at a time.")
    searcher = open_searcher(name, number)
    from graph_build.search.results import Evidence, Result

    warned: set[str] = set()
    for key, text in _read_queries(queries) if queries is not None else [(None, question)]:
        found: Evidence | Result
        if key is not None and not text:  # one blank line does not end a run
            found = Result([])
        else:
            found = searcher.evidence(text or "", k) if evidence else searcher.search(text or "", k, explain=explain)
        for warning in set((found.result if isinstance(found, Evidence) else found).degraded) - warned:
            typer.echo(warning, err=True)
            warned.add(warning)
        if as_json:
            print_json(({} if key is None else {"query_id": key}) | found.as_json())
            continue
        if key is not None:
            typer.echo(f"\n{key}: {text}")
        if isinstance(found, Evidence):
            typer.echo(found.text)
            _show_doubt(found.result, err=True)  # standard output is the prompt's text alone
        else:
            _show(found)
