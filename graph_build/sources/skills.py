"""Folders with a SKILL.md, as records. No other file is opened, and nothing is run."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.kind import REJECTS, REPEAT, Corpus
from graph_build.sources import limits
from graph_build.sources.files import SourceFile, list_files
from graph_build.sources.front_matter import split_front_matter
from graph_build.sources.text import normalise

FILE_NAME = "skill.md"
# The keys that people use for each list, in lower case and with hyphens.
_LISTS = {
    "needs": "dependencies|dependency|requires|required-skills|depends|depends-on|prerequisites|needs|extends",
    "related": "related-skills|related|see-also|works-with|next",
    "alternatives": "alternatives|alternative|replaces",
    "inputs": "inputs|input|consumes",
    "outputs": "outputs|output|produces",
    "entry_points": "entry|entry-?points?|scripts",
    "tags": "tags|keywords|triggers",
}
_FIELDS = {field: re.compile(keys) for field, keys in _LISTS.items()}
SKILLS = pl.Schema(
    dict.fromkeys(("id", "name", "description", "body"), pl.String()) | dict.fromkeys(_LISTS, pl.List(pl.String))
)
# Under a key that lists skills, these list other things.
_NOT_SKILLS = re.compile(r"bins?|any-?bins|env|config|os|python|pip|npm|node|packages|tools|scripts|references|assets")
_ITEM_BREAK = re.compile(r"[,;\n](?![^()]{0,200}\))")
MAX_ITEMS = 200


def read_skills(collection: Collection) -> Corpus:
    """The files' locations are an extra, since the graph must not depend on them."""
    records: list[dict[str, Any]] = []
    locations, rejects, seen = [], [], set()
    namesakes: Counter[str] = Counter()
    for file in _skill_files(collection.sources):
        try:
            location, record = _read(file)
        except InputError as error:
            rejects.append((file.place, str(error).removeprefix(f"{file.place}: ").rstrip("."), ""))
            continue
        if (content := repr(record)) in seen:
            rejects.append((file.place, REPEAT, record["id"]))
            continue
        seen.add(content)
        folder = record["id"]
        while namesakes[record["id"]]:
            namesakes[folder] += 1
            record["id"] = f"{folder}~{namesakes[folder]}"
        namesakes[record["id"]] = 1
        records.append(record)
        locations.append((record["id"], location))
    if not records:
        raise InputError(f"No skill could be read. {rejects[0][0]}: {rejects[0][1]}.")
    return Corpus(
        pl.DataFrame(records, SKILLS).sort("id"),
        pl.DataFrame(rejects, REJECTS, orient="row"),
        {"locations": pl.DataFrame(locations, ["id", "location"], orient="row").sort("id")},
    )


def is_skill(file: SourceFile) -> bool:
    return PurePosixPath(file.place).name.lower() == FILE_NAME


def _skill_files(sources: list[str]) -> list[SourceFile]:
    found = []
    for source in sources:
        files = list(filter(is_skill, list_files([source])))
        if not files:
            raise InputError(
                f"{SourceFile(source).place}: there is no SKILL.md in it. Name a folder of skills. An archive must be "
                "unpacked first, and a hidden folder such as .claude/skills must be named itself."
            )
        found += files
    return found


def _read(file: SourceFile) -> tuple[str, dict[str, Any]]:
    # Not resolved: a skill that is linked into the library goes by the link's name.
    location = file.location if "://" in file.location else os.path.normpath(Path(file.location).absolute())
    if location.encode(errors="replace").decode() != location:
        raise InputError("its path is not UTF-8. Rename the folder")
    text = file.text()
    if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"it has more than {limits.MAX_DOCUMENT_CHARACTERS:,} characters, the limit. Shorten it")
    matter, body = split_front_matter(text)
    record: dict[str, Any] = {
        "id": _line(PurePosixPath(location).parent.name),
        "name": _line(matter.get("name", "")),
        "description": _line(
            [
                matter.get("description") or matter.get("summary") or matter.get("설명", ""),
                matter.get("when-to-use", ""),
            ]
        ),
        "body": normalise(body).strip(),
    }
    if not (record["description"] or record["body"]):
        raise InputError("it has neither a description nor any text")
    if not record["id"]:
        raise InputError("its folder has no name. Move it into a folder named after the skill")
    return location, record | _lists(matter)


def _line(value: Any) -> str:
    return " ".join(normalise(" ".join(map(_line, value)) if isinstance(value, list) else _text(value)).split())


def _text(value: str | Mapping[str, Any]) -> str:
    return value if isinstance(value, str) else " ".join(f"{key}: {_line(part)}" for key, part in value.items())


def _lists(matter: Mapping[str, Any]) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {field: [] for field in _FIELDS}
    for key, value in _entries(matter):
        for field, keys in _FIELDS.items():
            if keys.fullmatch(key):
                lists[field] += _items(value, skills=field not in ("inputs", "outputs"))
    for field, items in lists.items():
        lists[field] = list(dict.fromkeys(filter(None, items)))
        if len(lists[field]) > MAX_ITEMS:
            raise InputError(f"its front matter lists more than {MAX_ITEMS} {field}, the limit. Shorten the list")
    return lists


def _entries(matter: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """With those under `metadata`, where the format puts all custom keys, and under a vendor's name there."""
    yield from matter.items()
    if isinstance(metadata := matter.get("metadata"), dict):
        for key, value in metadata.items():
            known = any(keys.fullmatch(key) for keys in _FIELDS.values())
            yield from value.items() if isinstance(value, dict) and not known else [(key, value)]


def _items(value: Any, *, skills: bool) -> list[str]:
    """From a list, a line with commas, objects with a name, or a mapping from names."""
    if isinstance(value, str):
        items = [_line(item).strip("-*`'\"[] ") for item in _ITEM_BREAK.split(value)]
        return [item for item in items if item.lower() not in ("none", "null", "~", "n/a", "없음")]
    if isinstance(value, list):
        return [item for part in value for item in _items(part, skills=skills)]
    if named := [value[key] for key in ("name", "skill", "skills", "id", "required") if key in value]:
        return _items(named[0], skills=skills)
    return [_line(key) for key in value if not (skills and _NOT_SKILLS.fullmatch(key))]
