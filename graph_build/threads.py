"""Work that runs beside the caller's own."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def aside(job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Runs the job in a thread during the block, and yields what gives its result or raises its error."""
    with ThreadPoolExecutor(1) as pool:
        result: Callable[[], T]
        try:
            result = pool.submit(job).result
        except RuntimeError:  # pools take no work once the main thread has ended, though another may still build
            result = job
        yield result
