"""Commands that look at files, and need no database."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graph_build.cli.app import AsJson, app, print_json

QuestionColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the question.")]
AnswerColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the answer.")]
IdColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the id.")]
CategoryColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds the category.")]


def source_settings(
    paths: list[str] | None, question: str | None, answer: str | None, id: str | None, category: str | None
) -> dict[str, Any]:
    """The command line's part of a collection's settings. Its paths start here, not at the configuration file."""
    sources = [path if "://" in path else str(Path(path).expanduser().absolute()) for path in paths or []]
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
