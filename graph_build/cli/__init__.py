"""The graph-build command. Each command imports what it needs when it runs, so that the light ones start at once."""

import io
import sys

from graph_build.cli import airflow, build, builds, feedback, report, search, serve, skills, sources  # noqa: F401 (importing a module registers its commands)
from graph_build.cli.app import app
from graph_build.errors import GraphBuildError, machine_errors


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal in EUC-KR has Hangul, but not every sign
    try:
        with machine_errors():
            app(prog_name="graph-build")
    except GraphBuildError as error:
        print(error, *getattr(error, "__notes__", []), sep="\n", file=sys.stderr)
        sys.exit(error.exit_status)
