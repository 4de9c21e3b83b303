"""Failures that users are meant to read. The type decides the exit status, and whether a retry can help."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class GraphBuildError(Exception):
    """The message names the place, the cause and the way out, and holds no secret."""

    exit_status = 1


class ServiceError(GraphBuildError):
    """A service or the machine failed. The only kind of failure that is worth a retry."""


class InputError(GraphBuildError):
    """A file, a setting or an argument is wrong."""

    exit_status = 2


class NotFoundError(InputError):
    """There is no collection, build or node of that name."""


class BuildBlockedError(GraphBuildError):
    """The audit refused a build."""

    exit_status = 3


def raise_first(failures: Sequence[GraphBuildError]) -> None:
    """Ends with the exit status of the first failure, and the messages of all."""
    if failures:
        for later in failures[1:]:
            failures[0].add_note(str(later))
        raise failures[0]


@contextmanager
def machine_errors() -> Iterator[None]:
    """A full disk or a folder that cannot be written gets a message rather than a traceback."""
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise ServiceError(f"{place}{error.strerror or error}.") from None
