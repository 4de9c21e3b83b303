"""Make Neo4j hold a build, by writing the difference from whatever it holds now.

No step relies on an earlier sync having finished, so one that was killed is healed by the next.
"""

import logging
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias

from graph_build.errors import ServiceError
from graph_build.graph import Graph
from graph_build.store.bolt import Bolt, connect
from graph_build.store.neo4j_model import RETIRED, edge_properties, node_properties
from graph_build.store.properties import edge_table, node_table

# Nodes are compared this many at a time, with the edges that leave them, which bounds the memory used.
BATCH_NODES = 1_000

_Properties: TypeAlias = dict[str, Any]
_Edges: TypeAlias = dict[tuple[str, str, str], tuple[float, _Properties]]  # by source, target and kind
_log = logging.getLogger(__name__)


@dataclass
class MirrorReport:
    nodes_written: int = 0
    nodes_deleted: int = 0
    edges_written: int = 0
    edges_deleted: int = 0
    # Nodes that left the graph, and stay as stubs because they carry something of a user's.
    nodes_retired: int = 0


def is_current(url: str, collection: str, build: int, fingerprint: str) -> bool:
    """Whether a sync of this build finished, and Neo4j still holds as many nodes and edges as it did then."""
    with connect(url, collection) as bolt:
        markers = bolt.run("read_marker")
        return bool(markers) and markers[0][:3] == [build, fingerprint, True] and markers[0][3:] == _count(bolt)


def sync(graph: Graph, *, url: str, collection: str, build: int, fingerprint: str) -> MirrorReport:
    """The caller sees to it that a collection has one writer at a time."""
    report = MirrorReport()
    nodes, edges = graph.nodes.height, graph.edges.height
    table = node_table(graph)
    with connect(url, collection) as bolt:
        bolt.run("constrain_nodes")
        bolt.run("constrain_markers")
        marker = {"build": build, "fingerprint": fingerprint, "nodes": nodes, "edges": edges, "complete": False}
        bolt.run("write_marker", marker=marker)

        for batch in table.iter_slices(BATCH_NODES):
            report.nodes_written += _sync_nodes(bolt, {id: node_properties(*rest) for id, *rest in batch.iter_rows()})
        for start in range(0, nodes, BATCH_NODES):
            first, last = (graph.edges["source"].search_sorted(row) for row in (start, start + BATCH_NODES))
            wanted = {
                (source, target, kind): (weight, edge_properties(properties))
                for source, target, kind, weight, properties in edge_table(graph, first, last).iter_rows()
            }
            _sync_edges(bolt, table["id"].slice(start, BATCH_NODES).to_list(), wanted, report)
        _remove_nodes(bolt, sorted({id for (id,) in bolt.run("list_nodes")}.difference(table["id"])), report)

        _refresh_statistics(bolt)
        if (held := _count(bolt)) != [nodes, edges]:
            raise ServiceError(
                f"Neo4j holds {held[0]} nodes and {held[1]} edges of {collection}, but build {build} has {nodes} and "
                f"{edges}. Stop whatever else writes to this collection's nodes, then run again."
            )
        bolt.run("write_marker", marker={"complete": True})
    _log.info('Mirrored build %d of "%s": %s.', build, collection, asdict(report))
    return report


def _sync_nodes(bolt: Bolt, wanted: dict[str, _Properties]) -> int:
    held = {id: rest for id, *rest in bolt.unwind("read_nodes", list(wanted))}
    # In this order: a node loses its former label while _kind still says which that is.
    work: dict[str, dict[str, list[object]]] = {
        name: defaultdict(list) for name in ("unlabel_nodes", "update_nodes", "create_nodes")
    }
    written = 0
    for id, properties in wanted.items():
        kind = properties["_kind"]
        if id not in held:
            work["create_nodes"][kind].append({"id": id, "properties": properties})
        else:
            former, labelled, pairs = held[id]
            found = {"_kind": former, **_as_written(pairs)}
            if labelled and _same(found, properties):
                continue
            if labelled and former != kind:
                work["unlabel_nodes"][former].append(id)
            work["update_nodes"][kind].append({"id": id, "properties": dict.fromkeys(found) | properties})
        written += 1
    for name, by_kind in work.items():
        for kind, rows in by_kind.items():
            bolt.unwind(name, rows, kind)
    return written


def _sync_edges(bolt: Bolt, sources: list[str], wanted: _Edges, report: MirrorReport) -> None:
    held: _Edges = {}
    surplus = set()
    for source, edges in bolt.unwind("read_edges", sources):
        for target, kind, weight, pairs in edges:
            key = (source, target, kind)
            # An edge that is there twice is deleted, and written again once.
            if key in held or key not in wanted:
                surplus.add(key)
            held[key] = weight, _as_written(pairs) if pairs else {}
    work: dict[tuple[str, str], list[tuple[Any, ...]]] = defaultdict(list)  # deletions first
    for source, target, kind in sorted(surplus):
        work["delete_edges", kind].append((source, target))
        del held[source, target, kind]
    report.edges_deleted += len(surplus)
    for (source, target, kind), (weight, properties) in wanted.items():
        if (found := held.get((source, target, kind))) is None:
            work["create_edges", kind].append((source, target, weight, properties))
        elif found[0] != weight or type(found[0]) is not float or not _same(found[1], properties):
            work["update_edges", kind].append((source, target, weight, dict.fromkeys(found[1]) | properties))
        else:
            continue
        report.edges_written += 1
    for (name, kind), rows in work.items():
        bolt.unwind_grouped(name, rows, kind)


def _remove_nodes(bolt: Bolt, ids: list[str], report: MirrorReport) -> None:
    for start in range(0, len(ids), BATCH_NODES):
        _sync_edges(bolt, ids[start : start + BATCH_NODES], {}, report)
    deleted = {id for (id,) in bolt.unwind("delete_nodes", ids)}
    report.nodes_deleted = len(deleted)
    report.nodes_retired = _sync_nodes(bolt, {id: {"_kind": RETIRED} for id in ids if id not in deleted})


def _as_written(pairs: list[list[Any]]) -> _Properties:
    values = dict(map(tuple, pairs))
    return {"_keys": list(values), **values} if values else {}


def _same(held: _Properties, wanted: _Properties) -> bool:
    # Python finds 1, 1.0 and True equal.
    return held == wanted and (not held or repr(held) == repr(wanted))


def _refresh_statistics(bolt: Bolt) -> None:
    # In the Enterprise edition the procedure is for administrators. The data is right without it.
    if bolt.run("can_refresh_statistics"):
        bolt.run("refresh_statistics")
    else:
        _log.warning("This Neo4j user cannot call db.prepareForReplanning, so statistics follow in Neo4j's own time.")


def _count(bolt: Bolt) -> list[int]:
    return [bolt.run(name)[0][0] for name in ("count_nodes", "count_edges")]
