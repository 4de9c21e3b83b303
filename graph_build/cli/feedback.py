"""The command that records what was used together."""

from typing import TYPE_CHECKING, Annotated

import typer

from graph_build.cli.app import AsJson, Name, app, open_database, print_json
from graph_build.errors import InputError

if TYPE_CHECKING:
    from graph_build.store.feedback import Use

LINE = '{"used": ["first", "second"], "worked": true}'


def _read_uses(location: str) -> list["Use"]:
    from pydantic import BaseModel, ValidationError

    from graph_build.sources.files import SourceFile
    from graph_build.store.feedback import Use

    class Line(BaseModel):
        used: list[str]
        # No default: a misspelt key must not turn a failure into a success.
        worked: bool

    file, uses = SourceFile(location), []
    for number, text in enumerate(file.data_text().split("\n"), 1):
        if text.strip():
            place = f"{file.place}, line {number}"
            try:
                line = Line.model_validate_json(text)
            except ValidationError as error:
                fault = error.errors()[0]
                cause = ": ".join([*map(str, fault["loc"][:1]), fault["msg"]])
                raise InputError(f"{place}: {cause}. Write each line as {LINE}.") from None
            uses.append(Use(line.used, line.worked, place))
    if not uses:
        raise InputError(f"{file.place}: it is empty. Write each line as {LINE}.")
    return uses


@app.command()
def feedback(
    name: Name,
    used: Annotated[
        list[str] | None, typer.Argument(metavar="ID ID...", help="Tools or skills, in the order they were used.")
    ] = None,
    failed: Annotated[bool, typer.Option("--failed", help="Using them together did not work.")] = False,
    file: Annotated[str | None, typer.Option("--file", metavar="FILE", help=f"Many, as lines of {LINE}.")] = None,
    as_json: AsJson = False,
) -> None:
    """Record which tools or skills were used together.

    The next build weighs its edges by it.
    """
    if bool(used) == (file is not None):
        raise InputError("Give either the ids that were used, or --file FILE.")
    if failed and file is not None:
        raise InputError('--failed is for ids on the command line. In a file, write "worked": false.')
    from graph_build.store.feedback import Use, record_all

    uses = [Use(used or [], not failed)] if file is None else _read_uses(file)
    with open_database() as database:
        record_all(database, name, uses)
    if as_json:
        print_json({"collection": name, "recorded": len(uses)})
    else:
        typer.echo(f'Recorded {len(uses):,} for "{name}". It takes effect with the next build.')
