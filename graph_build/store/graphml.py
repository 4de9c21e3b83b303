"""A graph as GraphML, with typed attributes."""

from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import polars as pl

from graph_build.graph import Graph
from graph_build.store.properties import TYPE_NAMES, as_json, edge_batches, flatten, node_table

_OWN = {"node": {"kind": "string", "label": "string"}, "edge": {"kind": "string", "weight": "double"}}
# A parser turns a bare carriage return into a line feed, and white space in an attribute into spaces.
_REFERENCES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
# XML 1.0 has no way to write these.
_UNWRITABLE = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def write_graphml(graph: Graph, folder: Path) -> None:
    nodes = node_table(graph)
    keys = {(owner, name, type): f"{owner}_{name}" for owner, own in _OWN.items() for name, type in own.items()}
    node_data = _data("node", nodes["properties"].unique().sort(), keys)
    edge_data = _data("edge", graph.edges["properties"].fill_null("{}").unique().sort(), keys)
    node = pl.format(
        '<node id="{}"><data key="node_kind">{}</data><data key="node_label">{}</data>{}</node>',
        *map(_escaped, ("id", "kind", "label")),
        node_data,
    )
    edge = pl.format(
        '<edge source="{}" target="{}"><data key="edge_kind">{}</data><data key="edge_weight">{}</data>{}</edge>',
        *map(_escaped, ("source", "target", "kind")),
        "weight",
        edge_data,
    )
    declarations = [
        f'<key id="{id}" for="{owner}" attr.name={quoteattr(name)} attr.type="{type}"/>'
        for (owner, name, type), id in keys.items()
    ]
    opening = ['<?xml version="1.0" encoding="UTF-8"?>', '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    with (folder / "graph.graphml").open("wb") as file:

        def write(lines: pl.Series) -> None:
            legal = lines.str.replace_all(_UNWRITABLE, "\ufffd")
            legal.to_frame().write_csv(file, include_header=False, quote_style="never")

        write(pl.Series([*opening, *declarations, '<graph edgedefault="directed">']))
        write(nodes.select(node).to_series())
        for batch in edge_batches(graph):
            write(batch.select(edge).to_series())
        write(pl.Series(["</graph>", "</graphml>"]))


def _escaped(column: str) -> pl.Expr:
    return pl.col(column).str.replace_many({"&": "&amp;", "<": "&lt;", ">": "&gt;", **_REFERENCES})


def _data(owner: str, distinct: Iterable[str], keys: dict[tuple[str, str, str], str]) -> pl.Expr:
    """The <data> elements for the properties column. Adds the keys that they use to `keys`."""
    elements = {}
    for properties in distinct:
        parts = []
        for name, value in flatten(properties, _OWN[owner]).items():
            key = keys.setdefault((owner, name, TYPE_NAMES.get(type(value), "string")), f"d{len(keys)}")
            text = value if isinstance(value, str) else as_json(value)
            parts.append(f'<data key="{key}">{escape(text, _REFERENCES)}</data>')
        elements[properties] = "".join(parts)
    return pl.col("properties").replace_strict(elements, return_dtype=pl.String)
