"""JSON and JSON Lines."""

import json
from collections.abc import Collection
from typing import Any

from graph_build.errors import InputError
from graph_build.sources.files import SourceFile
from graph_build.sources.table import Reject, Table

# Numbers stay as they were written: the id 1E5 is not 100000.0.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json(file: SourceFile, expected: Collection[str]) -> list[Table]:
    try:
        value = _DECODER.decode(file.text())
    except json.JSONDecodeError as error:
        raise InputError(f"{file.place}, line {error.lineno}: this is not valid JSON ({error.msg}).") from None
    return [_table(file, {f"item {number}": item for number, item in enumerate(value, 1)}, [])]


def read_json_lines(file: SourceFile, expected: Collection[str]) -> list[Table]:
    items, rejects = {}, []
    for number, line in enumerate(file.text().split("\n"), 1):
        if line.strip():
            try:
                items[f"line {number}"] = _DECODER.decode(line)
            except json.JSONDecodeError:
                rejects.append(Reject.of(f"{file.place}, line {number}", "it is not valid JSON", line))
    return [_table(file, items, rejects)]


def _table(file: SourceFile, items: dict[str, Any], rejects: list[Reject]) -> Table:
    names = dict.fromkeys(name for item in items.values() for name in item)
    return Table(
        file.place,
        {name: [str(item.get(name) or "") for item in items.values()] for name in names},
        list(items),
        rejects,
    )
