"""Walks a loaded graph: its nodes by name, their neighbours, and the sentences behind an edge.

A reader thinks in documents, so a chunk's edges count as its document's, and no chunk is ever shown.
"""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

from graph_build.errors import InputError, NotFoundError
from graph_build.graph import Graph, Schema

MAX_LISTED = 1_000
MAX_NAME_LENGTH = 2_000
QUOTATIONS = 3
# Both ends of a co-occurrence may be in many chunks, yet in one sentence of few.
CHUNKS_READ = 200
QUOTATION_LENGTH = 300
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[다요][.?!])|\n")

Rows = npt.NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Node:
    id: str
    kind: str
    label: str
    hub: bool
    degree: int  # its stored edges, with those of its chunks
    properties: Mapping[str, Any]


@dataclass(frozen=True)
class Edge:
    """`source` and `target` are node ids."""

    source: str
    target: str
    kind: str
    weight: float
    properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Neighbourhood:
    """A node's strongest edges of each kind, and the nodes at their other ends. A topic's chief entities come first."""

    centre: Node
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    # How many edges of each kind leave and reach the node, shown or not. A CO_OCCURS edge counts as leaving it.
    outgoing: Mapping[str, int]
    incoming: Mapping[str, int]


@dataclass(frozen=True)
class Quotation:
    """`document` is a node id."""

    sentence: str
    document: str
    title: str


def _key(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).lower().split())


def _keys(texts: pl.Expr) -> pl.Expr:
    return texts.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s", "")


def _checked(name: str, limit: int = 1) -> str:
    if not 1 <= limit <= MAX_LISTED:
        raise InputError(f"The limit is {limit}. Ask for 1 to {MAX_LISTED:,}.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"The name has {len(name):,} characters. Shorten it to {MAX_NAME_LENGTH:,}.")
    return name.encode(errors="ignore").decode().strip()


def _check_kinds(of: str, kinds: Sequence[str], known: Sequence[str]) -> None:
    if unknown := [kind for kind in kinds if kind not in known]:
        raise InputError(f'There is no kind of {of} "{_checked(unknown[0])}" here. The kinds are: {", ".join(known)}.')


class Browser:
    """One build. Any number of threads may share it."""

    def __init__(self, graph: Graph, schema: Schema) -> None:
        self._schema = schema
        self._edges = graph.edges.with_columns(pl.col("kind").cast(pl.Enum(sorted(schema.edges)))).rechunk()
        self._sources, self._targets = self._edges["source"].to_numpy(), self._edges["target"].to_numpy()
        count = graph.nodes.height
        leaving, arriving = (np.bincount(ends, minlength=count) for ends in (self._sources, self._targets))
        self._leaving, self._arriving = (np.concatenate([[0], edges.cumsum()]) for edges in (leaving, arriving))
        self._by_target = self._edges["target"].arg_sort().to_numpy()

        self._owner = np.arange(count, dtype=np.uint32)
        chunks = self._edges.filter(pl.col("kind").cast(pl.String) == "HAS_CHUNK")
        self._owner[chunks["target"].to_numpy()] = chunks["source"].to_numpy()
        degree = np.bincount(self._owner, leaving + arriving, count) - 2 * np.bincount(chunks["source"], None, count)
        self._nodes = graph.nodes.with_columns(degree=degree.astype(np.int64)).rechunk()

        shown = self._nodes.with_row_index("row").filter(pl.col("kind") != "Chunk")
        aliases = pl.col("properties").str.json_decode(pl.Struct({"aliases": pl.List(pl.String)})).struct[0]
        self._names = (
            shown.select("row", "kind", "degree", key=pl.concat_list("label", aliases.fill_null([])))
            .explode("key")
            .with_columns(_keys(pl.col("key")))
            .sort(pl.col("kind") != schema.entity, -pl.col("degree"), "row")
        )

    def node(self, name: str, *, documents_only: bool = False) -> Node:
        """By node id, else by the id that a search shows, else by label or alias in any spacing and case."""
        return self._describe([self._row(name, self._schema.document if documents_only else None)])[0]

    def hit_id(self, node: Node) -> str | None:
        """The id by which a search returns the node, if it can."""
        return node.id.partition(":")[2] if node.kind == self._schema.document else None

    def find(self, text: str = "", kind: str | None = None, limit: int = 20) -> list[Node]:
        """Nodes whose label or alias holds the text: whole matches first, then entities, then the best connected."""
        key, names = _key(_checked(text, limit)), self._names
        if kind is not None:
            ends = {end for edge in self._schema.edges.values() for end in (edge.source, edge.target)}
            _check_kinds("node", [kind], sorted(ends - {"Chunk"}))
            names = names.filter(kind=kind)
        if key:
            names = names.filter(pl.col("key").str.contains(key, literal=True))
            names = pl.concat([names.filter(pl.col("key") == key), names])
        return self._describe(names["row"].unique(maintain_order=True).head(limit).to_list())

    def neighbours(self, name: str, limit: int = 10, kinds: Sequence[str] = ()) -> Neighbourhood:
        """`limit` holds for each kind of edge and each direction, so that no kind crowds out the others."""
        _check_kinds("edge", kinds, [known for known in self._schema.edges if known != "HAS_CHUNK"])
        row = self._row(_checked(name, limit))
        edges = self._edges_of(row)
        totals = [dict(edges.filter(outgoing=way)["kind"].value_counts().sort("kind").rows()) for way in (True, False)]
        if self._nodes["kind"][row] == "Topic":
            # An entity with a single neighbour belongs wholly to its topic, and says least about it.
            edges = edges.sort(-pl.col("weight") * self._nodes["degree"].gather(edges["other"]).log1p(), "other")
        if kinds:
            edges = edges.filter(pl.col("kind").is_in(kinds))
        edges = edges.filter(pl.int_range(pl.len()).over("kind", "outgoing") < limit)
        rows = [row, *edges["other"].unique(maintain_order=True)]
        centre, *others = nodes = self._describe(rows)
        ids = {row: node.id for row, node in zip(rows, nodes, strict=True)}
        shown = [
            Edge(ids[source], ids[target], kind, weight, json.loads(properties or "{}"))
            for source, target, kind, weight, properties in edges.select(self._edges.columns).iter_rows()
        ]
        return Neighbourhood(centre, others, shown, *totals)

    def sentences(self, source: str, target: str) -> list[Quotation]:
        """What the corpus says of two nodes: the sentences that their edges quote, or else those that name both."""
        ends = [self._row(source), self._row(target)]
        found: dict[str, int] = {}
        for stored in self._edges_of(ends[0]).filter(other=ends[1])["properties"].drop_nulls():
            if "sentence" in (quoted := json.loads(stored)) and "chunk" in quoted:
                found[quoted["sentence"]] = self._row(quoted["chunk"])
        entities = [node for node in self._describe(ends) if node.kind == "Entity"]
        spellings = [[_key(name) for name in (node.label, *node.properties.get("aliases", []))] for node in entities]
        first, second = (self._chunks(row) for row in ends)
        for chunk in first[np.isin(first, second)][:CHUNKS_READ].tolist() if entities and not found else []:
            if len(found) >= QUOTATIONS:
                break
            passage = json.loads(self._nodes["properties"][chunk])
            for sentence in _SENTENCE_END.split(f"{passage['text']}\n{passage['question']}"):
                key = _key(sentence)
                if all(any(name in key for name in names) for names in spellings):
                    found.setdefault(sentence.strip(), int(self._owner[chunk]))
        quotations = zip(found, self._describe(list(found.values())), strict=True)
        focus = entities[0].label if entities else ""
        return [Quotation(_around(text, focus), owner.id, owner.label) for text, owner in quotations][:QUOTATIONS]

    def _row(self, name: str, kind: str | None = None) -> int:
        name = _checked(name)
        for key in (name, f"{self._schema.document.lower()}:{name}"):
            if (row := self._row_of_id(key)) is not None and kind in (None, self._nodes["kind"][row]):
                return row
        for row, found in self._names.filter(key=_key(name)).select("row", "kind").iter_rows():
            if kind in (None, found):
                return int(row)
        close = ", ".join(f'"{node.label}"' for node in self.find(name, kind, limit=5)) if name else ""
        hint = f"Names that hold it: {close}." if close else "Use a name or an id that a search shows."
        raise NotFoundError(f'No {kind or "node"} of the graph is called "{name}". {hint}')

    def _row_of_id(self, key: str) -> int | None:
        ids = self._nodes["id"]
        row = ids.search_sorted(key)
        return int(self._owner[row]) if row < ids.len() and ids[row] == key else None

    def _describe(self, rows: list[int]) -> list[Node]:
        return [
            Node(key, kind, label, hub, degree, json.loads(properties or "{}"))
            for key, kind, label, hub, properties, degree in self._nodes[rows].iter_rows()
        ]

    def _incident(self, row: int) -> Rows:
        leaving = np.arange(self._leaving[row], self._leaving[row + 1])
        return np.concatenate([leaving, self._by_target[self._arriving[row] : self._arriving[row + 1]]])

    def _chunks(self, row: int) -> Rows:
        """The chunks of a document, or those that mention an entity, strongest first."""
        edges = self._edges[self._incident(row)].sort(-pl.col("weight"), "source", "target")
        ends = np.where(edges["source"].to_numpy() == row, edges["target"].to_numpy(), edges["source"].to_numpy())
        chunks: Rows = ends[self._owner[ends] != ends]
        return chunks

    def _edges_of(self, row: int) -> pl.DataFrame:
        """Strongest first. Two entities that keep each other as neighbours share one edge here."""
        targets = self._targets[self._leaving[row] : self._leaving[row + 1]]
        parts = [row, *targets[self._owner[targets] == row].tolist()]
        numbers = np.concatenate([self._incident(part) for part in parts])
        ends = {"source": self._owner[self._sources[numbers]], "target": self._owner[self._targets[numbers]]}
        leaves = pl.col("source") == row
        return (
            self._edges[numbers]
            .with_columns(pl.col("kind").cast(pl.String), **ends)
            .filter(pl.col("source") != pl.col("target"))
            .with_columns(
                other=pl.when(leaves).then("target").otherwise("source"),
                outgoing=leaves | (pl.col("kind") == "CO_OCCURS"),
            )
            .sort(-pl.col("weight"), "other", "kind", "source")
            .unique(["kind", "other", "outgoing"], keep="first", maintain_order=True)
        )


def _around(sentence: str, focus: str) -> str:
    """A list or a table may run on for a whole chunk without a full stop."""
    start = max(0, min(sentence.find(focus) - QUOTATION_LENGTH // 2, len(sentence) - QUOTATION_LENGTH))
    end = start + QUOTATION_LENGTH
    return "…" * (start > 0) + sentence[start:end] + "…" * (end < len(sentence))
