"""Write a graph as files for other tools. Equal graphs give equal bytes."""

import os
import tempfile
from pathlib import Path

import polars as pl

from graph_build.errors import InputError, ServiceError
from graph_build.graph import Graph
from graph_build.store.graphml import write_graphml
from graph_build.store.json_lines import LINE_END_ESCAPES
from graph_build.store.neo4j_import import write_neo4j
from graph_build.store.properties import BATCH_EDGES, BATCH_NODES, edge_batches, edge_columns, node_table

FORMATS = ("jsonl", "parquet", "graphml", "neo4j")


def _write_jsonl(graph: Graph, folder: Path) -> None:
    head = pl.struct(pl.exclude("properties")).struct.json_encode().str.strip_suffix("}")
    line = pl.concat_str(head, pl.lit(',"properties":'), "properties", pl.lit("}")).str.replace_many(LINE_END_ESCAPES)
    for name, batches in (("nodes", node_table(graph).iter_slices(BATCH_NODES)), ("edges", edge_batches(graph))):
        with (folder / f"{name}.jsonl").open("wb") as file:
            for batch in batches:
                batch.select(line).write_csv(file, include_header=False, quote_style="never")


def _write_parquet(graph: Graph, folder: Path) -> None:
    node_table(graph).write_parquet(folder / "nodes.parquet")
    edges = graph.edges.lazy().with_columns(edge_columns(graph))
    edges.sink_parquet(folder / "edges.parquet", row_group_size=BATCH_EDGES)


def export(graph: Graph, format: str, folder: Path, collection: str | None = None) -> list[Path]:
    """Returns the files written. None takes its final name before all are whole.

    Only the neo4j format holds the collection's name, by which the mirror later knows the nodes for its own.
    """
    if format not in FORMATS:
        raise InputError(f"There is no export format {format!r}. Choose one of {', '.join(FORMATS)}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as draft:
            if format == "neo4j":
                write_neo4j(graph, Path(draft), collection)
            else:
                {"jsonl": _write_jsonl, "parquet": _write_parquet, "graphml": write_graphml}[format](graph, Path(draft))
            files = sorted(Path(draft).iterdir())
            for file in files:
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
            return [file.replace(folder / file.name) for file in files]
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot export to {folder}: {error.strerror}. Name a folder that you may write to.") from None
    # The Parquet writer reports a full disk as a ComputeError.
    except (OSError, pl.exceptions.ComputeError) as error:
        raise ServiceError(f"Cannot export to {folder}: {error}. Check the disk.") from None
