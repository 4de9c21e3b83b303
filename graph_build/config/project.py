"""Reads graph-build.toml."""

import difflib
import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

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
            document = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path}: TOML files are UTF-8, and this one is not. Save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: {error}.{_syntax_hint(text, str(error))}") from None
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
            raise InputError(f"{place}: {'; '.join(map(_describe, error.errors()))}.") from None


def _merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(below := base.get(key, {}), Mapping):
            merged[key] = _merged(below, value)
        elif value is not None:
            merged[key] = value
    return merged


def _syntax_hint(text: str, message: str) -> str:
    """For the slips that the parser's words do not explain. The line is not quoted, since it may hold a secret."""
    number = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    if re.match(r"\s*\[collections\.[^\"'\]]*[^\x00-\x7f]", line):
        return ' A name with Hangul goes in quotes: [collections."상담"].'
    if "\\" in line:
        return " Write a path with /, or put it in single quotes."
    return ' Text goes in straight quotes: "faq.xlsx".' if message.startswith("Invalid value") else ""


def _describe(fault: ErrorDetails) -> str:
    # Built from the parts, because pydantic's own text repeats the value, which may be a secret.
    keys = list(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        near = difflib.get_close_matches(keys[-1], _keys_under(keys[0] if keys[1:] else None), n=1)
        cause = "there is no such setting" + "".join(f" (did you mean {key}?)" for key in near)
    elif fault["type"] == "model_type":
        cause = f"this is a table, whose keys are {', '.join(_keys_under(keys[0]))}"
    else:
        cause = fault["msg"].removeprefix("Value error, ")
    return f"{'.'.join(keys)}: {cause}"


def _keys_under(table: str | None) -> list[str]:
    declared = Collection.model_fields[table].annotation if table else Collection
    models = (part for part in (declared, *get_args(declared)) if isinstance(part, type(BaseModel)))
    return [key for model in models for key in model.model_fields if key != "name"]
