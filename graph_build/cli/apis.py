"""Options and commands for API graphs."""

from pathlib import Path
from typing import Annotated, Any

import typer

Dependencies = Annotated[
    str | None, typer.Option(metavar="FILE", help='For APIs: a table of "prerequisite" and "tool".')
]
Sequences = Annotated[str | None, typer.Option(metavar="FILE", help="For APIs: call sequences that were observed.")]
Verdicts = Annotated[str | None, typer.Option(metavar="FILE", help="For APIs: the filled-in file of `api review`.")]


def api_settings(dependencies: str | None, sequences: str | None, verdicts: str | None) -> dict[str, Any]:
    """The command line's part of a collection's settings. Its paths start here, not at the configuration file."""
    given = {"dependencies": dependencies, "sequences": sequences, "verdicts": verdicts}
    return {
        "api": {
            name: path if "://" in path else str(Path(path).expanduser().absolute())
            for name, path in given.items()
            if path
        }
    }
