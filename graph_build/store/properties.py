"""A graph's JSON properties as the flat, typed values that property graphs hold."""

import json
from collections.abc import Collection, Iterator
from typing import Any

import polars as pl

from graph_build.graph import Graph

# How many rows are written at a time. A node may hold a whole passage.
BATCH_NODES, BATCH_EDGES = 5_000, 100_000
# Between the items of a list in the importer's CSV.
LIST_SEPARATOR = "\x1f"
TYPE_NAMES = {bool: "boolean", int: "long", float: "double", str: "string"}
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True)


def node_table(graph: Graph) -> pl.DataFrame:
    """id, kind, label and properties, with the hub flag among the properties."""
    given = pl.col("properties").fill_null("{}")
    opening = given.str.strip_chars_end().str.strip_suffix("}").str.strip_chars_end()
    comma = pl.when(opening.str.ends_with("{")).then(pl.lit("")).otherwise(pl.lit(", "))
    flagged = pl.concat_str(opening, comma, pl.lit('"hub": '), pl.col("hub"), pl.lit("}"))
    properties = pl.when(pl.col("hub") | (pl.col("kind") == "Entity")).then(flagged).otherwise(given)
    return graph.nodes.select("id", "kind", "label", properties=properties)


def edge_columns(graph: Graph) -> list[pl.Expr]:
    """What puts node ids at the edges' ends, and an object in all their properties."""
    ends = pl.col("source", "target").map_batches(graph.nodes["id"].gather, pl.String, is_elementwise=True)
    return [ends, pl.col("properties").fill_null("{}")]


def edge_table(graph: Graph, start: int, end: int) -> pl.DataFrame:
    return graph.edges[start:end].with_columns(edge_columns(graph))


def edge_batches(graph: Graph) -> Iterator[pl.DataFrame]:
    """At least one, so that a graph without edges still gives its columns."""
    return (edge_table(graph, at, at + BATCH_EDGES) for at in range(0, graph.edges.height or 1, BATCH_EDGES))


def flatten(properties: str, taken: Collection[str]) -> dict[str, Any]:
    """Drops nulls and empty lists. A name that is taken gets an underscore at its end."""
    return {
        f"{name}_" if name.rstrip("_") in taken else name: _flat(value)
        for name, value in sorted(json.loads(properties).items())
        if value is not None and value != []
    }


def as_text(value: object) -> str:
    """A string as it is, and anything else as JSON."""
    return str(value) if type(value) in (str, int) else _ENCODER.encode(value)


def _flat(value: Any) -> Any:
    """Neo4j holds scalars, and lists of one type of them. Anything else becomes its JSON text."""
    if not isinstance(value, list):
        return value if _is_scalar(value) else as_text(value)
    types = {type(item) for item in value}
    if all(_is_scalar(item) for item in value):
        if types == {int, float}:
            return [float(item) for item in value]
        if len(types) == 1 and not (types == {str} and any(not item or LIST_SEPARATOR in item for item in value)):
            return value
    return as_text(value)


def _is_scalar(value: Any) -> bool:
    return -(2**63) <= value < 2**63 if type(value) is int else type(value) in TYPE_NAMES
