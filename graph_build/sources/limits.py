"""How much input is accepted. Each limit is far above what teams really bring."""

from graph_build.errors import InputError

MAX_FILE_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_NESTING = 64
MAX_DOCUMENT_CHARACTERS = 1_000_000


def check_unpacked_size(size: int, place: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{place}: it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB, the limit. Split the file.")
