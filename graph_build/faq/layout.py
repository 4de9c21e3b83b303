"""Put the tables of each kind of node and edge into the two sorted tables of a Graph."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np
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
    row = order.arg_sort().to_numpy()
    offset = dict(zip(nodes, accumulate((table.height for table in nodes.values()), initial=0), strict=False))
    # Only numbers are sorted. The two columns of text, which are nearly all repeats and nulls, are looked up after.
    kinds = sorted(edges)
    source, target = (
        np.concatenate([row[offset[getattr(SCHEMA.edges[kind], end)] :][edges[kind][end].to_numpy()] for kind in kinds])
        for end in ("source", "target")
    )
    kind_of = np.repeat(np.arange(len(kinds), dtype=np.uint8), [edges[kind].height for kind in kinds])
    at = np.argsort((source.astype(np.int64) * len(row) + target) * len(kinds) + kind_of)
    weight = pl.concat(edges[kind]["weight"].cast(pl.Float64) for kind in kinds).to_numpy()[at]
    described = [kind for kind in kinds if "properties" in edges[kind]]
    has_properties = np.array([kind in described for kind in kinds])[kind_of[at]]
    properties = pl.concat([pl.Series([None], dtype=pl.String), *(edges[kind]["properties"] for kind in described)])
    place = np.zeros(len(at), np.uint32)
    place[has_properties] = np.argsort(np.argsort(at[has_properties])) + 1
    columns = [
        source[at],
        target[at],
        pl.Series(kinds).gather(kind_of[at]),
        pl.Series(weight).round(WEIGHT_DECIMALS).clip(10**-WEIGHT_DECIMALS, 1),
        properties.rechunk().gather(place),
    ]
    return everything[order], pl.DataFrame(dict(zip(EDGES, columns, strict=True)), EDGES)
