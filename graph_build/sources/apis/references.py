"""Follows `$ref`, within a file and across the files of a source folder. Nothing else is ever opened."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from graph_build.sources.apis.parsing import parse
from graph_build.sources.files import SourceFile
from graph_build.sources.text import normalise

_SCALARS = (str, int, float)


@dataclass(frozen=True, eq=False)
class Document:
    file: SourceFile
    root: Any
    # The folder that references must stay in.
    folder: str


class Node(NamedTuple):
    """A value and the document that it stands in. Asking a malformed one for anything gives an empty answer."""

    value: Any
    document: Document
    name: str = ""  # the last part of the reference that led here

    def get(self, key: str) -> "Node":
        return Node(self.value.get(key) if isinstance(self.value, dict) else None, self.document)

    def entries(self) -> Iterator[tuple[str, "Node"]]:
        if isinstance(self.value, dict):
            yield from ((key, Node(value, self.document)) for key, value in self.value.items())

    def items(self) -> list["Node"]:
        return [Node(value, self.document) for value in self.value] if isinstance(self.value, list) else []

    def text(self, key: str) -> str:
        return clean(self.value.get(key)) if isinstance(self.value, dict) else ""


def clean(value: Any) -> str:
    return _clean(str(value)) if isinstance(value, _SCALARS) else ""


@lru_cache(1 << 14)
def _clean(text: str) -> str:
    """A description repeats the same few names, types and sentences throughout."""
    return normalise(text).strip()


@dataclass
class Library:
    """The files that were opened, and the references that led nowhere."""

    files: dict[str, list[Document]] = field(default_factory=dict)
    unresolved: set[tuple[str, str]] = field(default_factory=set)
    _followed: dict[tuple[Document, str], Node] = field(default_factory=dict)

    def open(self, file: SourceFile, folder: str | None = None) -> list[Document]:
        location = file.real or _canonical(file.location)
        if location not in self.files:
            above = file.location.removesuffix(file.relative) if file.relative else posixpath.dirname(location)
            self.files[location] = [Document(file, root, folder or _canonical(above)) for root in parse(file)]
        return self.files[location]

    def resolve(self, node: Node) -> Node:
        """The end of a chain of references."""
        seen = set()
        while isinstance(node.value, dict) and isinstance(reference := node.value.get("$ref"), str):
            if id(node.value) in seen:
                return self._nothing(node, reference, "it leads back to itself")
            seen.add(id(node.value))
            node = self.follow(node, reference)
        return node

    def follow(self, origin: Node, reference: str) -> Node:
        if (key := (origin.document, reference)) not in self._followed:
            self._followed[key] = self._find(origin, reference)
        return self._followed[key]

    def _find(self, origin: Node, reference: str) -> Node:
        address, _, pointer = reference.partition("#")
        document = origin.document
        if address:
            if "://" in address or address.startswith("//"):
                return self._nothing(origin, reference, "it is a URL, and nothing is fetched")
            relative = clean(unquote(address)).replace("\\", "/")  # as typed on Windows
            location = _canonical(
                posixpath.join(posixpath.dirname(document.file.real or _canonical(document.file.location)), relative)
            )
            inside = document.folder.rstrip("/") + "/"
            if not location.startswith(inside):
                return self._nothing(origin, reference, "it is outside the source folder")
            exists = "://" in location or Path(location).is_file()
            file = SourceFile(location, location.removeprefix(inside), location, document.file.filesystem)
            found = self.open(file, document.folder) if exists else []
            if not found:
                return self._nothing(origin, reference, "there is no such file")
            document = found[0]
        steps = [step.replace("~1", "/").replace("~0", "~") for step in unquote(pointer).split("/")[1:]]
        value = document.root if steps or pointer == "" else None
        for step in steps:
            if isinstance(value, list):
                value = {str(at): item for at, item in enumerate(value)}
            value = value.get(step) if isinstance(value, dict) else None
        if value is None:
            return self._nothing(origin, reference, "nothing stands there")
        return Node(value, document, steps[-1] if steps else document.file.stem if address else "")

    def _nothing(self, origin: Node, reference: str, reason: str) -> Node:
        # A URL may hold a password or a token.
        shown = (
            f"…/{reference.partition('?')[0].rpartition('@')[2].rpartition('/')[2]}" if "//" in reference else reference
        )
        self.unresolved.add((clean(shown), reason))
        return Node(None, origin.document)


def _canonical(location: str) -> str:
    scheme, separator, rest = location.partition("://")
    return f"{scheme}://{posixpath.normpath(rest)}" if separator else Path(location).resolve().as_posix()
