"""JSON, JSON Lines and Parquet: the objects that are rows, however deep they lie."""

import io
import json
from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import Any

import polars as pl

from graph_build.errors import InputError
from graph_build.sources import limits
from graph_build.sources.files import SourceFile
from graph_build.sources.json_text import cause, parse_json
from graph_build.sources.marks import is_question
from graph_build.sources.table import Reject, Table, cell_text, name_key
from graph_build.sources.tables.columns import names_answer, names_question_and_answer

_GROUP_NAMES = ("category", "카테고리", "분류", "name", "title", "제목")
_SPEAKERS = {"user": "question", "human": "question", "assistant": "answer", "gpt": "answer"}

_Row = tuple[str, Any]  # its place, and what stands there


def read_json(file: SourceFile, expected: Collection[str]) -> list[Table]:
    try:
        values = parse_json(file.data_text(), file.place)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{file.place}, line {error.lineno}: this is not valid JSON ({cause(error)}). Correct it, or copy the "
            "file again if it is half-written."
        ) from None
    return [_table(file, _rows(values[0] if len(values) == 1 else values, "$", expected), [])]


def read_json_lines(file: SourceFile, expected: Collection[str]) -> list[Table]:
    lines = {number: line for number, line in enumerate(file.data_text().split("\n"), 1) if line.strip()}
    if next(iter(lines.values()), "").strip() in ("[", "{"):
        return read_json(file, expected)
    rows: list[_Row] = []
    rejects = []
    for number, line in lines.items():
        try:
            # Files that were joined end to end keep their byte order marks.
            for value in parse_json(line.strip(", \t\ufeff"), file.place):
                rows += _search(value, f"line {number}", expected, ()) or [(f"line {number}", value)]
        except json.JSONDecodeError as error:
            if number == next(reversed(lines)):
                raise InputError(
                    f"{file.place}, line {number}: the last line is not whole JSON ({cause(error)}). Correct it, or "
                    "copy the file again if it is half-written."
                ) from None
            rejects.append(Reject.of(f"{file.place}, line {number}", f"it is not valid JSON ({cause(error)})", line))
    return [_table(file, rows, rejects)]


def read_parquet(file: SourceFile, expected: Collection[str]) -> list[Table]:
    try:
        scan = pl.scan_parquet(io.BytesIO(file.read()))
        limits.check_cells(scan.select(pl.len()).collect().item() * len(scan.collect_schema()), file.place)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise file.damaged("Parquet") from None
    limits.check_unpacked_size(int(frame.estimated_size()), file.place)
    return [_table(file, [(f"row {number}", row) for number, row in enumerate(frame.to_dicts(), 1)], [])]


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return "\n".join(filter(None, map(as_text, value.values() if isinstance(value, dict) else value)))
    return cell_text(value)


def _rows(value: Any, path: str, expected: Collection[str]) -> list[_Row]:
    """The objects with a question and an answer; failing any, the outermost lists of objects."""
    value = _as_objects(value)
    return _search(value, path, expected, ()) or list(_outermost(value, path)) or ([(path, value)] if value else [])


def _as_objects(value: Any) -> Any:
    """Tables that are stored by column, as a grid, or as question: answer."""
    if isinstance(value, dict) and value:
        parts = list(value.values())
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            return _as_objects([value["columns"], *value["data"]])
        if all(isinstance(part, str) for part in parts) and sum(map(is_question, value)) > len(value) / 3:
            return [{"question": question, "answer": answer} for question, answer in value.items()]
        if names_question_and_answer(value, ()) and all(isinstance(part, list | dict) for part in parts):
            columns = {name: part if isinstance(part, dict) else dict(enumerate(part)) for name, part in value.items()}
            keys = dict.fromkeys(key for column in columns.values() for key in column)
            if all(str(key).isdecimal() for key in keys):
                return [{name: column.get(key) for name, column in columns.items()} for key in keys]
    elif isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        is_header = all(isinstance(name, str) for name in value[0])
        return [dict(zip(value[0], row, strict=False)) for row in value[1:]] if is_header else value
    return value


def _search(value: Any, path: str, expected: Collection[str], groups: tuple[str, ...]) -> list[_Row]:
    if isinstance(value, list):
        inside = [_search(item, f"{path}[{index}]", expected, groups) for index, item in enumerate(value)]
        # Among rows, an item that lacks a question or an answer is a bad row, to be reported.
        among_rows = any(rows and rows[0][0] == f"{path}[{index}]" for index, rows in enumerate(inside))
        return [
            row
            for index, rows in enumerate(inside)
            for row in rows or [(f"{path}[{index}]", value[index])] * among_rows
        ]
    if not isinstance(value, dict):
        return []
    children = {key: child for key, child in value.items() if isinstance(child, list | dict)}
    is_row = names_question_and_answer(value, expected)
    if is_row and names_question_and_answer(value.keys() - children, expected):
        # A title and a text may also introduce a list of questions and answers.
        children = {
            key: child
            for key, child in children.items()
            if not names_answer(value) and any(isinstance(item, dict) and names_answer(item) for item in child)
        }
    label = next((text for key, text in value.items() if name_key(key) in _GROUP_NAMES and isinstance(text, str)), "")
    is_index = len(children) == len(value) > 1 and len(set(map(type, children.values()))) == 1
    rows = []
    for key, child in children.items():
        # In an index, the keys of lists are categories, and those of rows are ids.
        inner = (key,) if is_index and isinstance(child, list) else (label,) * (bool(label) and path != "$")
        found = _search(child, f"{path}.{key}", expected, groups + inner)
        if found and found[0][0] == f"{path}.{key}":
            around = {"id": key} if is_index else {name: value[name] for name in value if name not in children}
            found = [(found[0][0], around | found[0][1])]
        rows += found
    if rows or not is_row:
        return rows
    return [(path, {"category": " > ".join(groups)} | value if groups else value)]


def _outermost(value: Any, path: str) -> Iterator[_Row]:
    if isinstance(value, dict):
        shapes = {frozenset(child) if isinstance(child, dict) else None for child in value.values()}
        if len(value) > 1 and len(shapes) == 1 and None not in shapes:
            yield from ((f"{path}.{key}", {"id": key} | child) for key, child in value.items())
        else:
            for key, child in value.items():
                yield from _outermost(child, f"{path}.{key}")
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        yield from ((f"{path}[{index}]", item) for index, item in enumerate(value))


def _flatten(value: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells = {}
    for key, part in value.items():
        if isinstance(part, str):
            cells[prefix + key] = part
        elif isinstance(part, dict):
            cells |= _flatten(part, f"{prefix}{key}.")
        elif isinstance(part, list) and part and all(isinstance(item, dict) for item in part):
            for item in part:
                speaker = _SPEAKERS.get(str(item.get("role") or item.get("from")))
                said = as_text(item.get("content") or item.get("value"))
                for name, text in ({speaker: said} if speaker else _flatten(item, f"{prefix}{key}.")).items():
                    cells[name] = f"{cells[name]}\n{text}" if name in cells else text
        else:
            cells[prefix + key] = as_text(part)
    return cells


def _table(file: SourceFile, rows: list[_Row], rejects: list[Reject]) -> Table:
    strays = [
        Reject.of(f"{file.place}, {place}", "it is not an object", as_text(row))
        for place, row in rows
        if not isinstance(row, dict)
    ]
    objects = [(place, _flatten(row)) for place, row in rows if isinstance(row, dict)]
    limits.check_cells(sum(len(cells) for _, cells in objects), file.place)
    return Table(
        file.place, _Columns([cells for _, cells in objects]), [place for place, _ in objects], rejects + strays
    )


class _Columns(Mapping[str, list[str]]):
    """A column is gathered when it is asked for. Where keys are dates or users, each row has columns of its own."""

    def __init__(self, rows: list[dict[str, str]]) -> None:
        self._rows, self._names = rows, dict.fromkeys(chain.from_iterable(rows))

    def __getitem__(self, name: str) -> list[str]:
        if name not in self._names:
            raise KeyError(name)
        return [row.get(name, "") for row in self._rows]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
