"""Finding source files, here or behind a URL, and getting their bytes."""

import gzip
import io
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from graph_build.errors import InputError, ServiceError
from graph_build.sources import limits

# Hidden files, Office's lock files, and what archivers and Windows leave behind.
_LITTER = re.compile(r"\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$")
# What zipfile raises for a damaged member. RuntimeError covers encryption and unknown compression.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


@dataclass(frozen=True)
class SourceFile:
    location: str
    # The path below the folder that the user named; empty for a file that was named itself.
    relative: str = ""
    # Its location without links, where the one who found it already knows.
    real: str = field(default="", compare=False)
    # The S3 client that listed it. Making one costs more than reading a small file.
    filesystem: Any = field(default=None, compare=False, repr=False)

    @cached_property
    def place(self) -> str:
        """How messages name the file."""
        return _printable(self.relative or self.location)

    @cached_property
    def suffix(self) -> str:
        """The format's suffix in lower case: ".csv" for "FAQ.CSV.gz"."""
        return self._name.suffix.lower()

    @property
    def stem(self) -> str:
        return self._name.stem

    @cached_property
    def _name(self) -> PurePosixPath:
        return PurePosixPath(re.sub(r"(?i)\.gz$", "", self.place.rpartition("/")[2]))

    def read(self) -> bytes:
        """The file's bytes, unpacked if it is a .gz file."""
        with _reporting(self.location):
            if "://" in self.location:
                filesystem, path = self.filesystem or _remote(self.location), self.location.removeprefix("s3://")
                self._check_size(filesystem.size(path))
                data: bytes = filesystem.cat_file(path)
            else:
                self._check_size((local := Path(self.location)).stat().st_size)
                data = local.read_bytes()
        return self._gunzip(data) if self.location.lower().endswith(".gz") else data

    def read_zip(self) -> io.BytesIO:
        """The bytes of an office file, which, if it is a ZIP archive, is known to unpack within the limit."""
        data = io.BytesIO(self.read())
        if data.getvalue().startswith(b"PK"):
            try:
                with zipfile.ZipFile(data) as archive:
                    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()), self.place)
            except ZIP_ERRORS:
                raise self.damaged(self.suffix[1:].upper()) from None
        data.seek(0)
        return data

    def text(self) -> str:
        from charset_normalizer import from_bytes

        match = from_bytes(self.read(), cp_isolation=["utf_8", "cp949", "utf_16"], threshold=1.0).best()
        if match is None:
            raise InputError(
                f"{self.place}: this is not UTF-8, CP949 or UTF-16 text, or it is cut off inside a character. "
                "Save it again as UTF-8."
            )
        text = str(match).lstrip("\ufeff").removesuffix("\x1a")
        if text.endswith("\0" * 16):  # space that was reserved for a copy which never finished
            raise self.damaged("text")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def data_text(self) -> str:
        """The text, without the Markdown fence that data pasted from a chat arrives in. Line numbers stay."""
        text = self.text()
        fence = re.match(r"\s*```\w*", text)
        return text[fence.end() :].rstrip().removesuffix("```") if fence else text

    def _check_size(self, size: int) -> None:
        if size > limits.MAX_FILE_BYTES:
            raise InputError(f"{self.place}: it is larger than {limits.MAX_FILE_BYTES >> 20} MB, the limit. Split it.")

    def _gunzip(self, data: bytes) -> bytes:
        blocks: list[bytes] = []
        size = 0
        try:
            with gzip.open(io.BytesIO(data)) as packed:
                while block := packed.read(2**24):
                    blocks.append(block)
                    size += len(block)
                    limits.check_unpacked_size(size, self.place)
        except (OSError, EOFError, zlib.error):
            raise self.damaged("gzip") from None
        return b"".join(blocks)

    def damaged(self, format_name: str) -> InputError:
        return InputError(
            f"{self.place}: this is not a whole {format_name} file. It may be half-written, damaged, or locked by a "
            "password or DRM; save or copy it again."
        )


def list_files(locations: Iterable[str], suffixes: Collection[str] | None = None) -> list[SourceFile]:
    """Each named file, and the files below each named folder, once and in a fixed order.

    `suffixes` such as {".json"} narrows what is taken from folders. Hidden files and lock files are left out.
    """
    found: dict[str, SourceFile] = {}
    for location in locations:
        with _reporting(location):
            files = _list_remote(location) if "://" in location else _list_local(location)
        for file in sorted(files, key=lambda file: file.place):
            if suffixes is None or not file.relative or file.suffix in suffixes:
                found.setdefault(file.real or file.location, file)
    return list(found.values())


def _list_local(location: str) -> list[SourceFile]:
    root = Path(location)
    if not root.is_dir():
        root.stat()
        return [SourceFile(location, real=os.path.realpath(location))]
    files, visited = [], set()

    def walk(folder: str, relative: str, real: str) -> None:
        """Only links are resolved, since that takes a call to the system for each step of a path."""
        visited.add(real)
        with os.scandir(folder) as entries:
            below = [
                (entry, os.path.realpath(entry) if entry.is_symlink() else f"{real}/{entry.name}")
                for entry in entries
                if not _LITTER.match(entry.name)
            ]
        for entry, target in [(entry, target) for entry, target in below if target not in visited]:
            if (Path(entry) if entry.is_symlink() else entry).is_dir():  # Path also bears a link to itself
                walk(entry.path, f"{relative}{entry.name}/", target)
            else:
                files.append(SourceFile(entry.path, relative + entry.name, target))

    walk(str(root), "", os.path.realpath(root))
    return files


def _list_remote(location: str) -> list[SourceFile]:
    filesystem, root = _remote(location), location.removeprefix("s3://").rstrip("/")
    paths = [path for path in filesystem.find(root) if not path.endswith("/")]
    if not paths:
        raise FileNotFoundError
    if paths == [root]:
        return [SourceFile(location, filesystem=filesystem)]
    below = [path.removeprefix(f"{root}/") for path in paths]
    return [
        SourceFile(f"{location.rstrip('/')}/{path}", path, filesystem=filesystem)
        for path in below
        if not any(map(_LITTER.match, path.split("/")))
    ]


def _remote(location: str) -> Any:
    if not location.startswith("s3://") or "@" in location.split("/")[2]:
        raise InputError(
            f"{_printable(location)}: write a path or s3://BUCKET/PREFIX, with credentials in the environment. "
            "Download web pages first."
        )
    try:
        from s3fs import S3FileSystem
    except ImportError:
        raise InputError(f"{location}: reading from S3 needs an extra: pip install 'graph-build[s3]'") from None
    # A long-lived worker must see tonight's listing, not last night's.
    return S3FileSystem(use_listings_cache=False, skip_instance_cache=True)


@contextmanager
def _reporting(location: str) -> Iterator[None]:
    place = _printable(location)
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{place}: there is no such file or folder. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{place}: this is a folder. Name a file.") from None
    except PermissionError:
        raise InputError(f"{place}: permission to read it was denied. Check its access rights.") from None
    except Exception as error:  # botocore's errors share no base with OSError
        raise ServiceError(f"{place}: reading failed ({error}). Check the storage and try again.") from None


def _printable(location: str) -> str:
    if "://" in location and not re.match(r"s3://[^/@]*(/|$)", location):
        return f"{location.partition('://')[0]}://…"  # the rest may hold a password or a token
    return unicodedata.normalize("NFC", location.encode(errors="replace").decode())
