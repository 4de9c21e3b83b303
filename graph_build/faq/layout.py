"""Put the tables of each kind of node and edge into the two sorted tables of a Graph."""

from collections.abc import Mapping
from itertools import accumulate

import polars as pl

from graph_build.faq.schema import SCHEMA
from graph_build.graph import EDGES, NODES, WEIGHT_DECIMALS


def node_table(table: pl.DataFrame, label: pl.Expr, *properties: str) -> pl.DataFrame:
    """`table` has a `key`, which becomes the node's id."""
    hub = pl.col("hub") if "hub" in table else pl.lit(False)
    return table.select("key", label=label, hub=hub, properties=pl.struct(properties).struct.json_encode())


def lay_out(nodes: Mapping[str, pl.DataFrame], edges: Mapping[str, pl.DataFrame]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """An edge's `source` and `target` are rows of the node tables that the schema names for its kind."""
    everything = pl.concat(
        table.with_columns(id=f"{kind.lower()}:" + pl.col("key"), kind=pl.lit(kind)).select(NODES.names())
        for kind, table in nodes.items()
    )
    order = everything["id"].arg_sort()
    row = order.arg_sort()
    offset = dict(zip(nodes, accumulate((table.height for table in nodes.values()), initial=0), strict=False))
    links = pl.concat(
        table.with_columns(
            source=row.gather(table["source"] + offset[SCHEMA.edges[kind].source]),
            target=row.gather(table["target"] + offset[SCHEMA.edges[kind].target]),
            kind=pl.lit(kind),
            weight=pl.col("weight").round(WEIGHT_DECIMALS).clip(10**-WEIGHT_DECIMALS, 1),
            properties=pl.col("properties") if "properties" in table else None,
        )
        .select(EDGES.names())
        .cast(EDGES)
        for kind, table in sorted(edges.items())
    )
    # The kinds are in order already, and one number sorts far faster than three columns.
    ends = pl.col("source").cast(pl.UInt64) * 2**32 + pl.col("target")
    return everything[order], links.sort(ends, maintain_order=True)
