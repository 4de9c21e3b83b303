"""A graph as GraphML, with typed attributes."""

from itertools import chain
from pathlib import Path

import polars as pl

from graph_build.graph import Graph
from graph_build.store.properties import BATCH_NODES, TYPE_NAMES, as_text, edge_batches, flatten, node_table

_OWN = {"node": {"kind": "string", "label": "string"}, "edge": {"kind": "string", "weight": "double"}}
# A parser turns a bare carriage return into a line feed, and white space in an attribute into spaces.
_REFERENCES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
# XML 1.0 has no way to write these.
_UNWRITABLE = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"

_OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
_KEY = '<key id="{}" for="{}" attr.name="{}" attr.type="{}"/>'
_NODE = '<node id="{}"><data key="node_kind">{}</data><data key="node_label">{}</data>{}</node>'
_EDGE = '<edge source="{}" target="{}"><data key="edge_kind">{}</data><data key="edge_weight">{}</data>{}</edge>'

Keys = dict[tuple[str, str, str], str]  # ids, by owner, name and type


def write_graphml(graph: Graph, folder: Path) -> None:
    keys = {(owner, name, type): f"{owner}_{name}" for owner, own in _OWN.items() for name, type in own.items()}
    # The keys are declared first, and known only once every property has been seen.
    nodes = node_table(graph).with_columns(_escaped("id", "kind", "label"))
    nodes = nodes.with_columns(properties=_data("node", nodes["properties"], keys))
    edges = graph.edges.with_columns(properties=_data("edge", graph.edges["properties"], keys))
    declared = pl.DataFrame([(id, *key) for key, id in keys.items()], ["id", "for", "name", "type"], orient="row")
    edge = pl.format(_EDGE, "source", "target", _escaped("kind"), "weight", "properties")
    parts = chain(
        [pl.DataFrame([_OPENING]), declared.select(pl.format(_KEY, "id", "for", _escaped("name"), "type"))],
        [pl.DataFrame(['<graph edgedefault="directed">'])],
        (batch.select(pl.format(_NODE, *batch.columns)) for batch in nodes.iter_slices(BATCH_NODES)),
        (batch.select(edge) for batch in edge_batches(Graph(nodes, edges))),
        [pl.DataFrame(["</graph>\n</graphml>"])],
    )
    with (folder / "graph.graphml").open("wb") as file:
        for lines in parts:
            lines.write_csv(file, include_header=False, quote_style="never")


def _escaped(*columns: str) -> pl.Expr:
    return pl.col(columns).str.replace_many(_REFERENCES).str.replace_all(_UNWRITABLE, "\ufffd")


def _data(owner: str, properties: pl.Series, keys: Keys) -> pl.Series:
    """Each row's <data> elements. Adds the keys that they use to `keys`."""

    def key(name: str, value: object) -> str:
        return keys.setdefault((owner, name, TYPE_NAMES.get(type(value), "string")), f"d{len(keys)}")

    element = pl.format('<data key="{}">{}</data>', "key", _escaped("text"))
    distinct = properties.drop_nulls().unique().sort()
    parts = [pl.DataFrame(schema={"row": pl.UInt32, "data": pl.String})]
    for start in range(0, len(distinct), BATCH_NODES):
        cells = [
            (row, key(name, value), as_text(value))
            for row, text in enumerate(distinct.slice(start, BATCH_NODES), start)
            for name, value in flatten(text, _OWN[owner]).items()
        ]
        table = pl.DataFrame(cells, {"row": pl.UInt32, "key": pl.String, "text": pl.String}, orient="row")
        parts.append(table.select("row", data=element).group_by("row").agg(pl.col("data").str.join()))
    rows, data = pl.concat(parts)
    return properties.replace_strict(distinct.gather(rows), data, default="", return_dtype=pl.String)
