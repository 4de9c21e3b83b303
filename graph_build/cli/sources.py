"""Commands that look at sources, and build nothing."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graph_build.cli.app import AsJson, ConfigFile, app, print_json
from graph_build.errors import InputError

if TYPE_CHECKING:
    from graph_build.config import Collection

QuestionColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the question.")]
AnswerColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the answer.")]
IdColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the id.")]
CategoryColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the category.")]


def source_settings(
    paths: list[str] | None, question: str | None, answer: str | None, id: str | None, category: str | None
) -> dict[str, Any]:
    """The command line's part of a collection's settings. Its paths start here, not at the configuration file."""
    from graph_build.config.section import anchored

    sources = [anchored(path) for path in paths or []]
    columns = {"question": question, "answer": answer, "id": id, "category": category}
    return {"sources": sources or None, "columns": columns}


@app.command()
def extract(
    file: Annotated[str, typer.Argument(metavar="FILE", help="One text per line.")], as_json: AsJson = False
) -> None:
    """Show the terms of each line, and what was rejected and why."""
    from graph_build.korean.extract import extract_terms
    from graph_build.sources.files import SourceFile

    text = SourceFile(file).text()
    for found in extract_terms(text.removesuffix("\n").split("\n") if text else []):
        if as_json:
            print_json(found)
        else:
            rejected = ", ".join(f"{word['text']} ({word['reason']})" for word in found["rejected"])
            typer.echo(
                ", ".join(term["text"] for term in found["terms"]) + (rejected and f"\n    rejected: {rejected}")
            )


@app.command()
def inspect(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help="Files or folders. By default, the collection's.")
    ] = None,
    collection: Annotated[
        str | None,
        typer.Option("--collection", "-c", metavar="NAME", help="By default, the configured one that reads PATH."),
    ] = None,
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    id_column: IdColumn = None,
    category_column: CategoryColumn = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Preview what is understood of FAQ sources: the columns chosen, the first records, the rejected rows."""
    from graph_build.cli.previews import inspection_as_json, show_inspection
    from graph_build.sources.faq import inspect_sources

    settings = source_settings(paths, question_column, answer_column, id_column, category_column)
    if collection or not paths:
        from graph_build.pipeline.settings import find_collection, only_collection

        found = find_collection(collection or only_collection(config), config, settings)
    else:
        found = _reader_of(settings, config)
    if found.kind != "faq" or not found.sources:
        raise InputError(f'The collection "{found.name}" has no FAQ sources. Name the files, or another collection.')
    (print_json if as_json else show_inspection)(inspection_as_json(inspect_sources(found)))


def _reader_of(settings: dict[str, Any], config: Path | None) -> "Collection":
    """With the settings of the configured FAQ collection whose sources hold all the paths, if there is one."""
    from graph_build.config import Project

    def holds(source: str, path: str) -> bool:
        return Path(path).resolve().is_relative_to(Path(source).resolve())

    project, readers = Project.find(config), []
    for name in project.entries:
        with suppress(InputError):  # a broken collection spares the others
            own = project.collection(name)
            if own.kind == "faq" and all(any(holds(s, path) for s in own.sources) for path in settings["sources"]):
                readers.append(name)
    if len(readers) > 1 and len({project.collection(name).columns for name in readers}) > 1:
        raise InputError(
            f"Name a collection with --collection. These read the files differently: {', '.join(readers)}."
        )
    return project.collection(readers[0], settings) if readers else Project().collection("preview", settings)


@app.command()
def explain(
    term: str,
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", metavar="NAME", help="Needed when there are several.")
    ] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Say why a term is, or is not, an entity."""
    from graph_build.cli.previews import show_explanation
    from graph_build.config import Environment
    from graph_build.faq.terms.explain import explain_term
    from graph_build.pipeline.run import Run
    from graph_build.pipeline.settings import find_collection, only_collection
    from graph_build.pipeline.stages import cached_analysis

    with Run(find_collection(collection or only_collection(config), config), Environment.read()) as run:
        explanation = explain_term(term, run.collection, lambda prepared: cached_analysis(run, prepared))
    if as_json:
        print_json(asdict(explanation))
    else:
        show_explanation(explanation)
