"""The file that lists the source rows that could not be built."""

import polars as pl

from graph_build.pipeline.run import Run

FILE_NAME = "rejected.csv"


def rejects_location(run: Run) -> str:
    return f"{run.environment.work_url}/reports/{run.name}/{FILE_NAME}"


def save_rejects(run: Run, rejects: pl.DataFrame) -> None:
    """Written for a spreadsheet: with a byte order mark, and with nothing that it would take for a formula."""
    if rejects.is_empty():
        run.work.remove(f"reports/{run.name}", unless=lambda name: name != FILE_NAME)
    else:
        text = rejects.select(pl.all().str.replace(r"^(\s*[=+\-@])", "'$1")).write_csv()
        run.work.write(f"reports/{run.name}/{FILE_NAME}", text.encode("utf-8-sig"))
