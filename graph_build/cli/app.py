"""The application object, and the arguments and output that commands share."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graph_build.store.json_lines import LINE_END_ESCAPES

if TYPE_CHECKING:
    from graph_build.store.database import Database

app = typer.Typer(
    help="Turn Korean FAQ files into an audited knowledge graph.\n\n"
    "Exit status: 0 done, 1 a service or the machine failed, 2 bad input or usage, 3 the audit blocked the build.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback with local variables would show the database's password.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _stored_name(typed: str) -> str:
    from graph_build.config import collection_name

    return collection_name(typed)


Name = Annotated[str, typer.Argument(metavar="NAME", help="The collection.", callback=_stored_name)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", help="The configuration file. By default, graph-build.toml if there is one.")
]


def print_json(value: Any) -> None:
    """UTF-8 whatever the locale, and one line whatever the text."""
    line = json.dumps(value, ensure_ascii=False, default=str)
    for line_end, escape in LINE_END_ESCAPES.items():
        line = line.replace(line_end, escape)
    sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")


@contextmanager
def open_database() -> Iterator["Database"]:
    from graph_build.config import Environment
    from graph_build.store.database import connect

    with connect(Environment.read()) as database:
        yield database
