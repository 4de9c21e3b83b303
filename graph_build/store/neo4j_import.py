"""A graph as the CSV files that `neo4j-admin database import full` reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from graph_build.graph import Graph
from graph_build.store.neo4j_model import OWNED, edge_properties, node_properties
from graph_build.store.properties import BATCH_NODES, LIST_SEPARATOR, TYPE_NAMES, as_text, edge_batches, node_table


def write_neo4j(graph: Graph, folder: Path, collection: str | None) -> None:
    owner = {"_collection:string": pl.lit(collection, pl.String)}
    arguments = [f"--array-delimiter=U+{ord(LIST_SEPARATOR):04X}", "--multiline-fields=true"]

    nodes = node_table(graph)
    for name, table in _tables("nodes", (node_properties(*row) for row in nodes.drop("id").iter_rows())):
        head = nodes[table["row"]].select(
            pl.col("id").alias("_id:ID"), (OWNED + LIST_SEPARATOR + pl.col("kind")).alias(":LABEL")
        )
        _write([head.with_columns(**owner).hstack(table.drop("row"))], folder / name)
        arguments.append(f"--nodes={name}")

    # Edges are many, and their distinct properties few.
    properties = graph.edges["properties"].fill_null("{}")
    distinct = properties.unique().sort()
    header = {"source": ":START_ID", "target": ":END_ID", "kind": ":TYPE", "weight": "weight:double"}
    for name, table in _tables("edges", map(edge_properties, distinct)):
        places = properties.replace_strict(distinct.gather(table["row"]), range(table.height), default=None)
        placed, cells = replace(graph, edges=graph.edges.with_columns(place=places)), table.drop("row")
        ours = (batch.drop_nulls("place") for batch in edge_batches(placed))
        batches = (batch.drop("place").with_columns(column[batch["place"]] for column in cells) for batch in ours)
        _write((batch.drop("properties").rename(header).with_columns(**owner) for batch in batches), folder / name)
        arguments.append(f"--relationships={name}")

    (folder / "import.args").write_text("\n".join(arguments) + "\n", encoding="utf-8")


def _tables(stem: str, rows: Iterable[dict[str, Any]]) -> Iterator[tuple[str, pl.DataFrame]]:
    """Files' names, with rows' numbers and cells. A header gives a property one type, so another starts a new file."""
    groups: list[tuple[dict[str, str], list[pl.DataFrame]]] = [({}, [pl.DataFrame(schema={"row": pl.UInt32})])]
    for types, table in _alike(rows):
        fitting = (group for group in groups if all(group[0].get(name, type) == type for name, type in types.items()))
        if (group := next(fitting, None)) is None:
            groups.append(group := ({}, []))
        group[0].update(types)
        group[1].append(table)
    for number, (types, tables) in enumerate(groups, 1):
        columns = [f"{name}:{types[name]}" for name in sorted(types)]
        whole = pl.concat(tables, how="diagonal")[["row", *columns]]
        yield f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv", whole.sort("row")


def _alike(rows: Iterable[dict[str, Any]]) -> Iterator[tuple[dict[str, str], pl.DataFrame]]:
    """Tables of rows that have the same properties, of the same types."""
    numbered = enumerate(rows)
    while batch := list(islice(numbered, BATCH_NODES)):
        shapes = defaultdict(list)
        for number, row in batch:
            shapes[tuple(row), tuple(map(_type, row.values()))].append((number, *map(_cell, row.values())))
        for shape, cells in shapes.items():
            types = dict(zip(*shape, strict=True))
            schema = {"row": pl.UInt32, **{f"{name}:{type}": pl.String for name, type in types.items()}}
            yield types, pl.DataFrame(cells, schema, orient="row")


def _type(value: Any) -> str:
    return f"{_type(value[0])}[]" if isinstance(value, list) else TYPE_NAMES[type(value)]


def _cell(value: Any) -> str:
    return LIST_SEPARATOR.join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def _write(batches: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for batch in batches:
            # The importer reads "" as an empty string, and nothing between two commas as no property.
            batch.write_csv(file, include_header=not file.tell(), float_scientific=False)
