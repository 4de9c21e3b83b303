"""The note of which alerts have been sent. It is kept in the work folder, since PostgreSQL may be what failed."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import BaseModel, ValidationError

from graph_build.errors import GraphBuildError, machine_errors
from graph_build.pipeline.run import Run
from graph_build.pipeline.work import WorkFolder


class Told(BaseModel):
    """What a collection's readers know."""

    live: int | None = None
    last_good: datetime | None = None
    # The last build whose warnings they have had.
    warned: int | None = None
    # Since the last recovery: the stages that have failed, and a digest for each alert and target.
    trouble: set[str] = set()
    delivered: set[str] = set()
    trouble_since: datetime | None = None
    noted_at: datetime = datetime.min.replace(tzinfo=UTC)


def recall(run: Run) -> Told:
    """Never fails: a note that cannot be read says that nothing has been told."""
    usual, spare = _read(run, lambda: run.work), _read(run, lambda: _spare(run))
    told = spare if spare.noted_at > usual.noted_at else usual
    told.warned = told.warned or usual.warned  # the spare note was begun without the usual one
    return told


def remember(run: Run, told: Told) -> None:
    told.noted_at = datetime.now(UTC)
    name, note = f"{run.name}.json", told.model_dump_json().encode()
    with suppress(GraphBuildError, OSError):
        run.work.write(f"alerts/{name}", note)
        with suppress(OSError):
            _spare(run).remove("alerts", unless=lambda other: other != name)
        return
    try:
        with machine_errors():
            _spare(run).write(f"alerts/{name}", note)
    except GraphBuildError as error:
        # Not a ServiceError, because each retry would send the alert again.
        raise GraphBuildError(f"The next run may repeat an alert, which could not be noted as sent: {error}") from None


def _read(run: Run, folder: Callable[[], WorkFolder]) -> Told:
    with suppress(GraphBuildError, OSError, ValidationError):
        return Told.model_validate_json(folder().read(f"alerts/{run.name}.json") or "{}")
    return Told()


def _spare(run: Run) -> WorkFolder:
    """On this machine, for as long as the work folder is down."""
    return WorkFolder(str(run.environment.home / "spare"))
