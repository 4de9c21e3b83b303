"""The graph-build command. Each command imports what it needs when it runs, so that the light ones start at once."""

import io
import sys

from graph_build.cli import airflow, build, builds, evaluate, feedback, report, search, serve, skills, sources  # noqa: F401 (importing a module registers its commands)
from graph_build.cli.app import app
from graph_build.errors import GraphBuildError, machine_errors

# The help lists these first, in the order in which a new user needs them.
FIRST = ("build", "search", "status", "report", "serve", "airflow")
_ranks = {name: rank - len(FIRST) for rank, name in enumerate(FIRST)}
app.registered_commands.sort(key=lambda command: _ranks.get(getattr(command.callback, "__name__", ""), 0))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal in EUC-KR has Hangul, but not every sign
    try:
        with machine_errors():
            app(prog_name="graph-build")
    except GraphBuildError as error:
        print(error, *getattr(error, "__notes__", []), sep="\n", file=sys.stderr)
        sys.exit(error.exit_status)
