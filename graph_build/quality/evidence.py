"""What the audit looks at, and what it takes from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import numpy.typing as npt
import polars as pl

from graph_build.graph import Graph, Schema
from graph_build.history import Build, Plan
from graph_build.kind import EMPTY_ANSWER

MAX_OFFENDERS = 5


def shorten(text: str, limit: int) -> str:
    """Cut in the middle: an offender's place comes first, and what is wrong with it last."""
    head = (limit - 1) // 3
    return text if len(text) <= limit else f"{text[:head]}…{text[len(text) - (limit - 1 - head) :]}"


@dataclass(frozen=True)
class Measurement:
    """A number and the worst examples behind it. A value of None could not be taken, and blocks the build."""

    value: float | None
    offenders: Sequence[str] = ()
    # What a share is a share of, so that a check's `grace` can allow for a small corpus.
    population: int | None = None

    @classmethod
    def count(cls, offenders: pl.Series) -> "Measurement":
        return cls(len(offenders), offenders.head(MAX_OFFENDERS).to_list())

    @classmethod
    def share(cls, offenders: pl.Series, population: int) -> "Measurement":
        return cls(len(offenders) / max(population, 1), offenders.head(MAX_OFFENDERS).to_list(), population)


@dataclass(frozen=True)
class Evidence:
    graph: Graph
    schema: Schema
    rejects: pl.DataFrame
    plans: list[Plan]
    # The rows that PostgreSQL really holds.
    stored_nodes: int
    stored_edges: int
    live: Build | None = None
    # The `id` and `label` of the live build's documents.
    live_documents: pl.DataFrame | None = None
    # Values taken elsewhere, by the name of the check that judges them.
    measured: Mapping[str, Measurement] = field(default_factory=dict)

    def nodes(self, kind: str) -> pl.DataFrame:
        """The nodes of one kind, each with the `row` by which edges name it."""
        return self.graph.nodes.drop("properties").with_row_index("row").filter(pl.col("kind") == kind)

    @cached_property
    def edges(self) -> Mapping[str, pl.DataFrame]:
        """Source, target and weight by kind of edge. Dangling edges are left out: they have a check of their own."""
        edges = self.graph.edges.drop("properties").filter(self.is_attached)
        kinds = edges.partition_by("kind", as_dict=True, include_key=False)
        none = edges.drop("kind").clear()
        return dict.fromkeys(self.schema.edges, none) | {str(kind): rows for (kind,), rows in kinds.items()}

    @property
    def is_attached(self) -> pl.Expr:
        return pl.all_horizontal(pl.col("source", "target") < self.graph.nodes.height).fill_null(False)

    def degrees(self, kind: str, end: str) -> npt.NDArray[np.intp]:
        """For each node, the number of edges of this kind that have it as their "source" or "target"."""
        return np.bincount(self.edges[kind][end].to_numpy(), minlength=self.graph.nodes.height)


def defects(kind: str, evidence: Evidence) -> Measurement | None:
    found = evidence.graph.findings.get("defects")
    if found is None:
        return None
    example = pl.concat_str("document", "detail", separator=": ", ignore_nulls=True)
    offenders = found.filter(defect=kind).select(example).to_series()
    if kind == "empty_answer":
        # A row with a blank answer never became a document.
        blank = evidence.rejects.filter(reason=EMPTY_ANSWER)
        offenders = pl.concat(
            [blank.select(pl.format('{}: "{}": {}', "place", "excerpt", "reason")).to_series(), offenders]
        )
    return Measurement.count(offenders)


# Returns None where there is nothing to measure, which only a check marked `optional` permits.
Measure = Callable[[Evidence], Measurement | None]
