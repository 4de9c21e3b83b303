"""A graph as the CSV files that `neo4j-admin database import full` reads."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from graph_build.graph import Graph
from graph_build.store.neo4j_model import OWNED, edge_properties, node_properties
from graph_build.store.properties import LIST_SEPARATOR, TYPE_NAMES, as_json, edge_batches, node_table


def write_neo4j(graph: Graph, folder: Path, collection: str | None) -> None:
    owner = {"_collection:string": pl.lit(collection, pl.String)}
    arguments = [f"--array-delimiter=U+{ord(LIST_SEPARATOR):04X}", "--multiline-fields=true"]

    nodes = node_table(graph)
    tables = _tables(node_properties(*row) for row in nodes.drop("id").iter_rows())
    for name, table in zip(_names("nodes", tables), tables, strict=True):
        head = nodes[table["row"]].select(
            pl.col("id").alias("_id:ID"), (OWNED + LIST_SEPARATOR + pl.col("kind")).alias(":LABEL")
        )
        _write([head.with_columns(**owner).hstack(table.drop("row"))], folder / name)
        arguments.append(f"--nodes={name}")

    # Edges are many, and their distinct properties few.
    distinct = graph.edges["properties"].fill_null("{}").unique().sort()
    tables = _tables(map(edge_properties, distinct))
    header = {"source": ":START_ID", "target": ":END_ID", "kind": ":TYPE", "weight": "weight:double"}
    for name, table in zip(_names("edges", tables), tables, strict=True):
        cells = table.with_columns(properties=distinct.gather(table["row"])).drop("row")
        batches = (batch.join(cells, on="properties", maintain_order="left") for batch in edge_batches(graph))
        _write((batch.drop("properties").rename(header).with_columns(**owner) for batch in batches), folder / name)
        arguments.append(f"--relationships={name}")

    (folder / "import.args").write_text("\n".join(arguments) + "\n", encoding="utf-8")


def _names(stem: str, tables: list[pl.DataFrame]) -> list[str]:
    return [f"{stem}-{number + 1}.csv" if number else f"{stem}.csv" for number in range(len(tables))]


def _tables(rows: Iterable[dict[str, Any]]) -> list[pl.DataFrame]:
    """The rows' numbers and cells. A header gives a property one type, so another type starts another table."""
    groups: list[tuple[dict[str, str], list[dict[str, Any]]]] = [({}, [])]
    for number, row in enumerate(rows):
        types = {name: _type(value) for name, value in row.items()}
        fitting = (group for group in groups if all(group[0].get(name, type) == type for name, type in types.items()))
        if (group := next(fitting, None)) is None:
            groups.append(group := ({}, []))
        group[0].update(types)
        group[1].append({"row": number, **{f"{name}:{types[name]}": _cell(value) for name, value in row.items()}})
    return [
        pl.DataFrame(cells, {"row": pl.UInt32, **{f"{name}:{types[name]}": pl.String for name in sorted(types)}})
        for types, cells in groups
    ]


def _type(value: Any) -> str:
    return f"{_type(value[0])}[]" if isinstance(value, list) else TYPE_NAMES[type(value)]


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return LIST_SEPARATOR.join(map(_cell, value))
    return value if isinstance(value, str) else as_json(value)


def _write(batches: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for batch in batches:
            # The importer reads "" as an empty string, and nothing between two commas as no property.
            batch.write_csv(file, include_header=not file.tell(), float_scientific=False)
