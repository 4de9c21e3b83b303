"""The one Graph type, and the schema by which a builder declares what its graphs hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

# `properties` is the text of a JSON object. An edge without properties has null there.
NODES = pl.Schema({"id": pl.String, "kind": pl.String, "label": pl.String, "hub": pl.Boolean, "properties": pl.String})
EDGES = pl.Schema(
    {"source": pl.UInt32, "target": pl.UInt32, "kind": pl.String, "weight": pl.Float64, "properties": pl.String}
)

# Rounding hides the last bits of a floating-point sum, so that equal builds export equal bytes.
WEIGHT_DECIMALS = 6


@dataclass(frozen=True)
class Graph:
    """Nodes sorted by id, and edges that name their ends by row number in `nodes`.

    Edges are sorted by source, target and kind, and no two share all three. Weights lie in (0, 1].
    Nothing in either table depends on a file's path, the order of its rows or the time.
    """

    nodes: pl.DataFrame
    edges: pl.DataFrame
    # What the builder noticed, for people to read, most important row first: rejected terms, for example.
    findings: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    # Whatever else readers of the build need, stored with it: the search index, for example.
    artefacts: Mapping[str, bytes] = field(default_factory=dict)

    def counts(self) -> dict[str, int]:
        """The number of nodes or edges of each kind."""
        kinds = pl.concat([self.nodes["kind"].value_counts(), self.edges["kind"].value_counts()])
        return dict(kinds.sort("kind").iter_rows())


@dataclass(frozen=True)
class EdgeKind:
    source: str
    target: str
    # A structural edge, such as HAS_CHUNK, always weighs 1. A weighted one takes its weight from evidence.
    weighted: bool = True


@dataclass(frozen=True)
class Schema:
    """The nodes and edges of one kind of graph."""

    name: str
    document: str  # the kind of node that a record becomes, and that search returns
    entity: str  # the kind of node that is counted as an entity
    edges: Mapping[str, EdgeKind]
