"""Commands that look at sources, and build nothing."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from graph_build.cli.app import AsJson, ConfigFile, app, print_json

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
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")],
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    id_column: IdColumn = None,
    category_column: CategoryColumn = None,
    as_json: AsJson = False,
) -> None:
    """Preview what is understood of FAQ sources: the columns chosen, the first records, the rejected rows."""
    from graph_build.cli.previews import inspection_as_json, show_inspection
    from graph_build.config import Project
    from graph_build.sources.faq import inspect_sources

    settings = source_settings(paths, question_column, answer_column, id_column, category_column)
    preview = inspection_as_json(inspect_sources(Project().collection("preview", settings)))
    (print_json if as_json else show_inspection)(preview)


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
    from graph_build.faq.explain import explain_term
    from graph_build.pipeline.settings import find_collection, only_collection

    explanation = explain_term(term, find_collection(collection or only_collection(config), config))
    if as_json:
        print_json(asdict(explanation))
    else:
        show_explanation(explanation)
