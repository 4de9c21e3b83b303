"""Failures that users are meant to read. The type decides the exit status, and whether a retry can help."""


class GraphBuildError(Exception):
    """The message names the place, the cause and the way out, and holds no secret."""

    exit_status = 1


class ServiceError(GraphBuildError):
    """A service or the machine failed. The only kind of failure that is worth a retry."""


class InputError(GraphBuildError):
    """A file, a setting or an argument is wrong."""

    exit_status = 2


class BuildBlockedError(GraphBuildError):
    """The audit refused a build."""

    exit_status = 3
