import csv
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx
import polars as pl
import pytest
from hypothesis import given

from graph_build.errors import InputError
from graph_build.store import properties
from graph_build.store.export import FORMATS, export
from tests.store.graphs import FAQ, FAQ_NODES, graphs, make_graph


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def contents(files):
    return {file.name: file.read_bytes() for file in files}


def test_jsonl_has_ids_at_edge_ends_and_plain_hangul(tmp_path):
    assert export(FAQ, "jsonl", tmp_path / "새" / "폴더") == sorted((tmp_path / "새" / "폴더").iterdir())
    edges, nodes = export(FAQ, "jsonl", tmp_path)
    assert lines(nodes)[1:3] == [
        {"id": "document:1", "kind": "Document", "label": "=금리는?", "properties": {"id": "1", "category": None}},
        {
            "id": "entity:금리",
            "kind": "Entity",
            "label": "금리",
            "properties": {"spellings": ["금리", "금; 리"], "frequency": 2, "hub": False},
        },
    ]
    assert edges.read_text(encoding="utf-8").splitlines()[1] == (
        '{"source":"chunk:1#0","target":"entity:대출","kind":"MENTIONS","weight":0.25,"properties":{}}'
    )


@given(graphs())
def test_jsonl_and_parquet_hold_the_whole_graph(graph):
    ids = graph.nodes["id"]
    nodes = [
        {"id": id, "kind": kind, "label": label}
        | {"properties": json.loads(text or "{}") | ({"hub": hub} if hub or kind == "Entity" else {})}
        for id, kind, label, hub, text in graph.nodes.iter_rows()
    ]
    edges = [
        {"source": ids[a], "target": ids[b], "kind": kind, "weight": weight, "properties": json.loads(text or "{}")}
        for a, b, kind, weight, text in graph.edges.iter_rows()
    ]
    with tempfile.TemporaryDirectory() as folder:
        assert [lines(file) for file in export(graph, "jsonl", Path(folder))] == [edges, nodes]
        tables = [pl.read_parquet(file).to_dicts() for file in export(graph, "parquet", Path(folder))]
    assert [[row | {"properties": json.loads(row["properties"])} for row in rows] for rows in tables] == [edges, nodes]


def test_graphml_attributes_have_types(tmp_path):
    read = networkx.read_graphml(*export(FAQ, "graphml", tmp_path))
    assert read.is_directed()
    assert read.nodes["chunk:1#0"]["text"] == '대출 금리는\n"연 3%" <변동> & 고정'
    assert read.nodes["entity:금리"]["spellings"] == '["금리", "금; 리"]'
    assert read.nodes["entity:대출"] == {
        "kind": "Entity",
        "label": "대출",
        "frequency": 9,
        "hub": True,
        "shape": '{"깊이": 1}',
    }
    assert read.edges["chunk:1#0", "entity:금리"] == {"kind": "MENTIONS", "weight": 0.000001, "count": 2}


@given(graphs())
def test_graphml_keeps_every_id_label_and_weight(graph):
    with tempfile.TemporaryDirectory() as folder:
        read = networkx.read_graphml(*export(graph, "graphml", Path(folder)), force_multigraph=True)
    ids = graph.nodes["id"]
    assert list(read.nodes(data="label")) == graph.nodes.select("id", "label").rows()
    assert sorted((a, b, data["kind"], data["weight"]) for a, b, data in read.edges(data=True)) == [
        (ids[a], ids[b], kind, weight) for a, b, kind, weight, _ in graph.edges.iter_rows()
    ]


def test_graphml_replaces_what_xml_cannot_hold(tmp_path):
    graph = make_graph([("a", "Chunk", "가\x0b나", False, {"text": "\x01\uffff"})])
    read = networkx.read_graphml(*export(graph, "graphml", tmp_path))
    assert read.nodes["a"] == {"kind": "Chunk", "label": "가\ufffd나", "text": "\ufffd\ufffd"}


def test_importer_files_have_typed_headers_and_unchanged_text(tmp_path):
    export(FAQ, "neo4j", tmp_path, "은행")
    with (tmp_path / "nodes.csv").open(encoding="utf-8", newline="") as file:
        nodes = [{name: cell for name, cell in row.items() if cell} for row in csv.DictReader(file)]
    assert nodes[1] == {
        "_id:ID": "document:1",
        ":LABEL": "GraphBuild\x1fDocument",
        "_collection:string": "은행",
        "_keys:string[]": "label\x1fid",
        "_kind:string": "Document",
        "id:string": "1",
        "label:string": "=금리는?",
    }
    assert (nodes[2]["spellings:string[]"], nodes[2]["hub:boolean"]) == ("금리\x1f금; 리", "false")
    assert (tmp_path / "edges.csv").read_text(encoding="utf-8").splitlines()[:3] == [
        ":START_ID,:END_ID,:TYPE,weight:double,_keys:string[],count:long,_collection:string",
        "chunk:1#0,entity:금리,MENTIONS,0.000001,count,2,은행",
        "chunk:1#0,entity:대출,MENTIONS,0.25,,,은행",
    ]


def test_a_property_with_two_types_gets_two_importer_files(tmp_path):
    graph = make_graph([("a", "Api", "", False, {"default": 1}), ("b", "Api", "b", False, {"default": "one"})])
    export(graph, "neo4j", tmp_path)
    assert (tmp_path / "import.args").read_text().split() == [
        "--array-delimiter=U+001F",
        "--multiline-fields=true",
        "--nodes=nodes.csv",
        "--nodes=nodes-2.csv",
        "--relationships=edges.csv",
    ]
    assert (tmp_path / "nodes.csv").read_text().endswith(',Api,1,""\n')
    assert "default:string" in (tmp_path / "nodes-2.csv").read_text()


@pytest.mark.parametrize("format", ["jsonl", "graphml", "neo4j"])
def test_batches_leave_no_seam(format, tmp_path, monkeypatch):
    whole = contents(export(FAQ, format, tmp_path))
    monkeypatch.setattr(properties, "BATCH_EDGES", 1)
    for module in ("export", "graphml", "neo4j_import"):
        monkeypatch.setattr(f"graph_build.store.{module}.BATCH_NODES", 1)
    assert contents(export(FAQ, format, tmp_path)) == whole


@pytest.mark.parametrize("format", FORMATS)
def test_a_write_that_fails_leaves_the_last_export_alone(format, tmp_path):
    before = contents(export(make_graph(FAQ_NODES[1:2]), format, tmp_path))
    script = f"""
import pathlib, resource
from graph_build.errors import ServiceError
from graph_build.store.export import export
from tests.store.graphs import FAQ
resource.setrlimit({resource.RLIMIT_FSIZE}, (400, 400))
try:
    export(FAQ, {format!r}, pathlib.Path({str(tmp_path)!r}))
except ServiceError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert "File too large" in done.stdout, done.stderr
    assert contents(tmp_path.iterdir()) == before


def test_an_unknown_format_or_a_file_for_a_folder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="jsonl, parquet, graphml, neo4j"):
        export(FAQ, "xlsx", tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Name a folder"):
        export(FAQ, "jsonl", tmp_path / "file")
