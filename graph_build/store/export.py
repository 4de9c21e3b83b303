"""Write a graph as files for other tools. Equal graphs give equal bytes."""

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from graph_build.errors import InputError, ServiceError
from graph_build.graph import Graph

BATCH_ROWS = 200_000
# JSON allows these inside a string, but many readers end a line at them.
_LINE_ENDS = {"\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"}


def node_table(graph: Graph) -> pl.DataFrame:
    """id, kind, label and properties, with the hub flag among the properties."""
    given = pl.col("properties").fill_null("{}")
    opening = given.str.strip_chars_end().str.strip_suffix("}").str.strip_chars_end()
    comma = pl.when(opening.str.ends_with("{")).then(pl.lit("")).otherwise(pl.lit(", "))
    flagged = pl.concat_str(opening, comma, pl.lit('"hub": '), pl.col("hub"), pl.lit("}"))
    properties = pl.when(pl.col("hub") | (pl.col("kind") == "Entity")).then(flagged).otherwise(given)
    return graph.nodes.select("id", "kind", "label", properties=properties)


def edge_batches(graph: Graph) -> Iterator[pl.DataFrame]:
    """The edges with node ids at their ends, in at least one batch."""
    ids = graph.nodes["id"]
    for start in range(0, graph.edges.height or 1, BATCH_ROWS):
        edges = graph.edges.slice(start, BATCH_ROWS)
        ends = {end: ids.gather(edges[end]) for end in ("source", "target")}
        yield edges.with_columns(pl.col("properties").fill_null("{}"), **ends)


def _write_jsonl(graph: Graph, folder: Path) -> None:
    head = pl.struct(pl.exclude("properties")).struct.json_encode().str.strip_suffix("}")
    line = pl.concat_str(head, pl.lit(',"properties":'), "properties", pl.lit("}")).str.replace_many(_LINE_ENDS)
    for name, batches in (("nodes", node_table(graph).iter_slices(BATCH_ROWS)), ("edges", edge_batches(graph))):
        with (folder / f"{name}.jsonl").open("wb") as file:
            for batch in batches:
                batch.select(line).write_csv(file, include_header=False, quote_style="never")


def _write_parquet(graph: Graph, folder: Path) -> None:
    node_table(graph).write_parquet(folder / "nodes.parquet")
    pl.concat(edge_batches(graph)).write_parquet(folder / "edges.parquet")


_WRITERS: dict[str, Callable[[Graph, Path], None]] = {"jsonl": _write_jsonl, "parquet": _write_parquet}
FORMATS = tuple(_WRITERS)


def export(graph: Graph, format: str, folder: Path) -> list[Path]:
    """Returns the files written. None takes its final name before all are whole."""
    if format not in _WRITERS:
        raise InputError(f"There is no export format {format!r}. Choose one of {', '.join(FORMATS)}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as draft:
            _WRITERS[format](graph, Path(draft))
            files = sorted(Path(draft).iterdir())
            for file in files:
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
            return [file.replace(folder / file.name) for file in files]
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot export to {folder}: {error.strerror}. Name a folder that you may write to.") from None
    except OSError as error:
        raise ServiceError(f"Cannot export to {folder}: {error.strerror or error}. Check the disk.") from None
