"""What people add to the descriptions: declared dependencies, observed call sequences, and verdicts on pairs."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import polars as pl

from graph_build.errors import InputError
from graph_build.sources.apis.operation import PAIR, STATED
from graph_build.sources.apis.parsing import parse
from graph_build.sources.apis.references import clean
from graph_build.sources.files import SourceFile
from graph_build.sources.formats import read_table
from graph_build.sources.table import name_key

VERDICTS = pl.Schema(dict.fromkeys((*PAIR, "verdict"), pl.String))
SEQUENCES = pl.Schema({"used": pl.List(pl.String), "worked": pl.Boolean(), "times": pl.Int64()})
MAX_SEQUENCE_LENGTH = 1_000

_COLUMNS = {
    "source_api": ("source_api", "prerequisite", "depends_on", "requires"),
    "output_param": ("output_param",),
    "target_api": ("target_api", "tool", "api"),
    "input_param": ("input_param",),
    "type": ("dependence_type", "dependency_type", "type"),
    "verdict": ("verdict",),
}
_VERDICTS = {
    **dict.fromkeys(("strong", "yes", "y", "o", "true", "1", "예"), "strong"),
    "weak": "weak",
    **dict.fromkeys(("none", "no", "n", "x", "false", "0", "아니오", "아니요"), "none"),
}
_CALL_LISTS = ("used", "calls", "path", "sequence", "tools", "output")


def _read(location: str, needed: tuple[str, ...], advice: str) -> pl.DataFrame:
    table = read_table(location, [name for names in _COLUMNS.values() for name in names])
    present = {name_key(column): at for at, column in enumerate(table.columns)}
    columns = {}
    for wanted, names in _COLUMNS.items():
        at = next((present[name_key(name)] for name in names if name_key(name) in present), None)
        if at is None and wanted in needed:
            raise InputError(
                f"{SourceFile(location).place}: its columns are {', '.join(table.columns)}. It needs {advice}."
            )
        # An apostrophe keeps a spreadsheet from taking a cell for a formula.
        columns[wanted] = pl.lit("") if at is None else pl.nth(at).str.replace(r"^'([=+\-@])", "$1")
    return table.select(**columns)


def read_dependencies(location: str) -> pl.DataFrame:
    table = _read(location, ("source_api", "target_api"), '"prerequisite" and "tool"')
    direct = ~pl.col("type").str.contains("(?i)indirect|optional|weak")
    return table.with_columns(direct=direct, origin=pl.lit("declared")).select(STATED.names())


def read_verdicts(location: str) -> pl.DataFrame:
    """Rows without a verdict are still to be reviewed."""
    table = _read(location, (*PAIR, "verdict"), f"{', '.join(PAIR)} and verdict").filter(pl.col("verdict") != "")
    place, said = SourceFile(location).place, pl.col("verdict").str.to_lowercase()
    for row in table.filter(~said.is_in(list(_VERDICTS))).iter_rows(named=True):
        raise InputError(f'{place}: "{row["verdict"]}" is no verdict ({_pair(row)}). Write strong, weak or none.')
    table = table.select(*PAIR, said.replace(_VERDICTS)).unique()
    for row in table.filter(pl.struct(PAIR).is_duplicated()).sort(PAIR).iter_rows(named=True):
        raise InputError(f"{place}: there are different verdicts on {_pair(row)}. Keep one.")
    return table


def _pair(row: Mapping[str, str]) -> str:
    return "{source_api} {output_param} → {target_api} {input_param}".format_map(row)


def read_sequences(location: str) -> pl.DataFrame:
    """Each sequence is a list of calls, or an object that holds one. A call is a name, or an object with a `name`."""
    file = SourceFile(location)
    entries = parse(file)
    if len(entries) == 1 and isinstance(entries[0], list) and not any(isinstance(one, str) for one in entries[0]):
        entries = entries[0]
    counts: Counter[tuple[tuple[str, ...], bool]] = Counter()
    for number, entry in enumerate(entries, 1):
        holder: dict[str, Any] = entry if isinstance(entry, dict) else {"used": entry}
        calls = next((holder[key] for key in _CALL_LISTS if isinstance(holder.get(key), list)), None)
        worked = holder.get("worked", True)
        if calls is None or len(calls) > MAX_SEQUENCE_LENGTH or not isinstance(worked, bool):
            raise InputError(
                f'{file.place}, sequence {number}: write it as {{"used": ["first", "second"], "worked": true}}, with '
                f"up to {MAX_SEQUENCE_LENGTH:,} calls."
            )
        counts[tuple(clean(call.get("name") if isinstance(call, dict) else call) for call in calls), worked] += 1
    rows = [(list(used), worked, times) for (used, worked), times in sorted(counts.items())]
    return pl.DataFrame(rows, SEQUENCES, orient="row")
