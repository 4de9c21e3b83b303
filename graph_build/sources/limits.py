"""How much input is accepted. Each limit is far above what teams really bring."""

from graph_build.errors import InputError

MAX_FILE_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_CELLS = 50_000_000
MAX_NESTING = 200
MAX_DOCUMENT_CHARACTERS = 1_000_000


def check_unpacked_size(size: int, place: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{place}: it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB, the limit. Split the file.")


def check_nesting(depth: int, place: str) -> None:
    if depth > MAX_NESTING:
        raise too_deep(place)


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: it is nested more than {MAX_NESTING} levels deep, the limit. Flatten it.")


def check_cells(count: int, place: str) -> None:
    if count > MAX_CELLS:
        raise too_many_cells(place)


def too_many_cells(place: str) -> InputError:
    return InputError(f"{place}: it spans more than {MAX_CELLS:,} cells, the limit. Split it, or delete far-off cells.")
