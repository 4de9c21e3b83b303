"""Reads graph-build.toml."""

import os
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from graph_build.config.collection import Collection
from graph_build.errors import InputError

FILE_NAME = "graph-build.toml"


def collection_name(typed: str) -> str:
    """A name as it is stored. macOS hands over Hangul in decomposed form."""
    return unicodedata.normalize("NFC", typed)


@dataclass(frozen=True)
class Project:
    """The collections of one file. Each is validated on its own, so that a broken one spares the others."""

    path: Path | None = None
    entries: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def find(cls, path: Path | None = None) -> Self:
        """The given file, else the one in GRAPH_BUILD_CONFIG, else graph-build.toml here, else an empty project."""
        named = path or os.environ.get("GRAPH_BUILD_CONFIG")
        if not named and not Path(FILE_NAME).exists():
            return cls()
        path = Path(named or FILE_NAME).expanduser().absolute()
        try:
            document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path}: TOML files are UTF-8, and this one is not. Save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: {error}.") from None
        entries = document.pop("collections", {})
        if document or not isinstance(entries, dict):
            stray = next(iter(document), "collections")
            raise InputError(f'{path}: "{stray}" is not understood. Settings belong under [collections.NAME].')
        return cls(path, {collection_name(name): entry for name, entry in entries.items()})

    def collection(self, name: str, overrides: Mapping[str, Any] | None = None) -> Collection:
        """The named entry, if there is one, with the caller's settings laid over it."""
        name = collection_name(name)
        entry = self.entries.get(name, {})
        place = f"{self.path}, [collections.{name}]" if name in self.entries else f'Collection "{name}"'
        if not isinstance(entry, dict):
            raise InputError(f"{place}: expected a table of settings.")
        settings = _merged(entry, overrides or {})
        folder = self.path.parent if self.path else Path.cwd()
        try:
            return Collection.model_validate({**settings, "name": name}, context={"folder": folder})
        except ValidationError as error:
            raise InputError(f"{place}: {_describe(error)}.") from None


def _merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(below := base.get(key, {}), Mapping):
            merged[key] = _merged(below, value)
        elif value is not None:
            merged[key] = value
    return merged


def _describe(error: ValidationError) -> str:
    # Built from the parts, because pydantic's own text repeats the value, which may be a secret.
    return "; ".join(
        ".".join(map(str, fault["loc"]))
        + ": "
        + ("there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]).removeprefix(
            "Value error, "
        )
        for fault in error.errors()
    )
