import json
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from importlib import resources

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from graph_build.config.audit import Threshold
from graph_build.errors import InputError
from graph_build.graph import EDGES, NODES, EdgeKind, Graph, Schema
from graph_build.history import Build, Plan
from graph_build.kind import REJECTS
from graph_build.quality import faq
from graph_build.quality.audit import audit, check_thresholds
from graph_build.quality.evidence import Evidence, Measurement
from graph_build.quality.suites import load_rules

SCHEMA = Schema(
    "faq",
    "Document",
    "Entity",
    {
        "HAS_CHUNK": EdgeKind("Document", "Chunk", weighted=False),
        "MENTIONS": EdgeKind("Chunk", "Entity"),
        "CO_OCCURS": EdgeKind("Entity", "Entity"),
        "IS_A": EdgeKind("Entity", "Entity"),
    },
)
KIND, ROW = pl.col("kind"), pl.int_range(pl.len())


def healthy(size=100):
    """Chunk n mentions each entity whose number divides n, so that degrees differ as they do in real text."""
    numbers = range(1, size + 1)
    nodes = [
        (f"{kind.lower()}:{n:03}", kind, f"상품{n}", False, "{}")
        for kind in ("Chunk", "Document", "Entity")
        for n in numbers
    ]
    pairs = [(n, d) for n in numbers for d in numbers if n % d == 0]
    edges = [(size + n - 1, n - 1, "HAS_CHUNK", 1.0, None) for n in numbers]
    edges += [(n - 1, 2 * size + d - 1, "MENTIONS", d / n, None) for n, d in pairs]
    edges += [(2 * size + n - 1, 2 * size + d - 1, "CO_OCCURS", d / n, None) for n, d in pairs if n != d]
    graph = Graph(pl.DataFrame(nodes, NODES, orient="row"), pl.DataFrame(sorted(edges), EDGES, orient="row"))
    plans = [Plan(query="neighbours", estimated=20, actual=30, milliseconds=1)]
    return Evidence(graph, SCHEMA, REJECTS.to_frame(), plans, len(nodes), len(edges))


GOOD = healthy()
NODE_ROWS, EDGE_ROWS = GOOD.graph.nodes, GOOD.graph.edges


def with_graph(**tables):
    graph = replace(GOOD.graph, **tables)
    return replace(GOOD, graph=graph, stored_nodes=graph.nodes.height, stored_edges=graph.edges.height)


def with_nodes(where, column, value):
    return with_graph(nodes=NODE_ROWS.with_columns(pl.when(where).then(value).otherwise(column).alias(column)))


def with_edges(where, column, value):
    changed = pl.when(where).then(value).otherwise(column).cast(EDGES[column]).alias(column)
    return with_graph(edges=EDGE_ROWS.with_columns(changed))


def with_hubs(evidence, count):
    hub = (KIND == "Entity") & (ROW.over("kind") < count)
    return replace(evidence, graph=replace(evidence.graph, nodes=evidence.graph.nodes.with_columns(hub=hub)))


def with_defect(kind, detail="자세한 내용"):
    return with_graph(findings={"defects": pl.DataFrame({"document": ["7"], "defect": [kind], "detail": [detail]})})


def with_rejects(evidence, count):
    rows = [(f"faq.csv, row {n}", "the question is empty", "") for n in range(count)]
    return replace(evidence, rejects=pl.DataFrame(rows, REJECTS, orient="row"))


def after(live, evidence, reworded=0):
    ids = live.nodes("Document")["id"].to_list()
    counts = {"documents": len(ids), "entities": live.nodes("Entity").height}
    build = Build(
        id=1, collection="c", kind="faq", fingerprint="", state="published", started_at=datetime.now(UTC), counts=counts
    )
    ids = [f"{i}x" for i in ids[:reworded]] + ids[reworded:]
    return replace(evidence, live=build, live_documents=pl.DataFrame({"id": ids, "label": ids}))


def failures(evidence, **thresholds):
    return {check.name: check for check in audit(evidence, thresholds) if not check.passed}


# The check, a build that it must fail, and the value that it must observe.
DAMAGE = [
    ("documents", healthy(0), 0),
    ("chunks", healthy(0), 0),
    ("entities", healthy(0), 0),
    ("rejected_row_share", with_rejects(GOOD, 100), 0.5),
    ("stored_row_difference", replace(GOOD, stored_nodes=301, stored_edges=GOOD.stored_edges - 1), 2),
    ("plan_error", replace(GOOD, plans=[*GOOD.plans, Plan(query="q", estimated=1, actual=4100, milliseconds=1)]), 4100),
    ("duplicate_nodes", with_nodes(ROW == 1, "id", pl.lit("chunk:001")), 1),
    ("orphan_nodes", with_graph(edges=EDGE_ROWS.filter(pl.col("source") != 299, pl.col("target") != 299)), 1),
    ("dangling_edges", with_edges(ROW == 0, "target", 300), 1),
    ("dangling_edges", with_edges(ROW == 0, "source", None), 1),
    ("misplaced_edges", with_edges(ROW == 0, "target", 1), 1),
    ("misplaced_edges", with_edges(ROW == 0, "kind", pl.lit("LIKES")), 1),
    *[("invalid_weights", with_edges(ROW < 2, "weight", w), 2) for w in (0, -1, 1.1, None, float("nan"), float("inf"))],
    ("equal_weight_share", with_edges(KIND == "CO_OCCURS", "weight", 1), 1),
    ("equal_weight_share", with_edges(KIND == "MENTIONS", "weight", 0.5), 1),
    ("document_loss", after(GOOD, healthy(69)), 0.31),
    ("document_turnover", after(GOOD, GOOD, reworded=100), 1),
    ("entity_loss", after(GOOD, healthy(50)), 0.5),
    ("documents_without_chunks", with_graph(edges=EDGE_ROWS.filter(pl.col("source") != 100)), 1),
    ("chunks_without_entities", with_graph(edges=EDGE_ROWS.filter(pl.col("source") >= 60)), 0.6),
    ("hub_entity_share", with_hubs(healthy(600), 240), 0.4),
    ("hub_mention_share", with_hubs(GOOD, 10), 291 / 482),
    ("fragment_rate", with_nodes(ROW >= 290, "label", pl.col("label") + "를"), 0.1),
    *[(f"defect_{kind}", with_defect(kind), 1) for kind in faq.DEFECTS],
]


@pytest.mark.parametrize(("name", "evidence", "observed"), DAMAGE, ids=[name for name, *_ in DAMAGE])
def test_damage_fails_its_check_and_crashes_no_other(name, evidence, observed):
    failed = failures(evidence)
    assert failed[name].observed == pytest.approx(observed)
    assert failed[name].offenders or observed == 0
    assert all(check.observed is not None for check in failed.values())


def test_every_measured_check_has_a_damaged_graph():
    assert {check.name for check in audit(with_defect("duplicate"), {})} == {name for name, *_ in DAMAGE}


@settings(max_examples=15)
@given(st.integers(1, 120))
def test_healthy_graphs_of_any_size_pass_and_pass_again(size):
    assert not failures(after(healthy(size), healthy(size)))


def test_a_narrow_topic_whose_few_terms_are_all_hubs_is_not_blocked():
    assert [check.blocks for check in failures(with_hubs(GOOD, 100)).values()] == [False]


def test_equal_weights_are_fine_where_each_node_has_one_edge():
    rows = [(200 + n, 200 + int(n**0.5) - 1, "IS_A", 0.5, None) for n in range(1, 100)]
    assert not failures(with_graph(edges=pl.concat([EDGE_ROWS, pl.DataFrame(rows, EDGES, orient="row")])))


def test_losing_exactly_the_allowed_share_passes():
    assert not failures(after(GOOD, healthy(70)))


def test_rewording_the_questions_of_a_tiny_file_is_no_loss():
    assert not failures(after(healthy(3), healthy(3), reworded=2))


def test_one_bad_row_in_a_tiny_file_passes_but_two_block():
    assert not failures(with_rejects(healthy(1), 1))
    assert failures(with_rejects(healthy(1), 2))["rejected_row_share"].blocks


def test_a_collections_maximum_is_taken_literally():
    check = failures(with_rejects(GOOD, 1), rejected_row_share=Threshold(max=0))["rejected_row_share"]
    assert (check.blocks, check.maximum, check.offenders) == (True, 0, ["faq.csv, row 0: the question is empty"])


def test_thresholds_change_bounds_and_severity():
    check = failures(GOOD, documents=Threshold(min=500, severity="warning"))["documents"]
    assert (check.blocks, check.allowed) == (False, "≥ 500")
    drift = ["document_loss", "document_turnover", "entity_loss"]
    assert not failures(after(GOOD, healthy(69)), **dict.fromkeys(drift, Threshold(max=0.5)))


def test_a_defect_warns_without_showing_a_personal_number():
    (check,) = failures(with_defect("personal_number", "주민등록번호 900101-1234568")).values()
    assert not check.blocks
    assert check.offenders[0].startswith("7: 주민등록번호")
    assert "1234568" not in check.offenders[0]


def test_a_crashed_measurement_blocks_even_for_an_optional_warning():
    check = failures(with_graph(findings={"defects": pl.DataFrame({"other": [1]})}))["defect_duplicate"]
    assert (check.blocks, check.observed) == (True, None)
    assert "ColumnNotFoundError" in check.offenders[0]


def test_missing_evidence_blocks(monkeypatch):
    monkeypatch.delitem(faq.MEASURES, "hub_mention_share")
    failed = failures(replace(after(GOOD, GOOD), plans=[], live_documents=None))
    assert {name for name in failed if failed[name].blocks} == {"plan_error", "document_turnover", "hub_mention_share"}


@pytest.mark.parametrize(("value", "blocks"), [(3, False), (float("nan"), True), (None, True)])
def test_an_optional_check_applies_once_its_measurement_is_given(value, blocks):
    assert "defect_duplicate" not in [check.name for check in audit(GOOD, {})]
    evidence = replace(GOOD, measured={"defect_duplicate": Measurement(value)})
    assert failures(evidence)["defect_duplicate"].blocks == blocks


def test_a_measurement_that_nothing_judges_is_an_error():
    with pytest.raises(ValueError, match="rnaking"):
        audit(replace(GOOD, measured={"rnaking": Measurement(1)}), {})


@pytest.mark.parametrize(
    ("kind", "thresholds", "message"),
    [
        ("faq", {"fragment_ratio": Threshold(max=1)}, "Did you mean fragment_rate"),
        ("faq", {"documents": Threshold(max=0)}, r"min \(1\) is above max \(0\)"),
        ("recipes", {}, "no audit suite"),
    ],
)
def test_wrong_thresholds_are_refused(kind, thresholds, message):
    with pytest.raises(InputError, match=message):
        check_thresholds(kind, thresholds)


def test_a_bound_must_be_a_number():
    with pytest.raises(ValidationError):
        Threshold(max=float("nan"))


def test_checking_thresholds_imports_nothing_heavy():
    code = "import sys, graph_build.quality.audit as a; a.check_thresholds('faq', {}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"great_expectations", "pandas", "kiwipiepy"} & set(modules)


def test_the_audit_prints_nothing_and_writes_nothing(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    audit(healthy(0), {})
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_great_expectations_reads_the_suites_as_they_are():
    import great_expectations as gx

    files = [resources.files("graph_build.expectations") / name for name in ("common.json", "faq.json")]
    suites = [gx.ExpectationSuite(**json.loads(file.read_bytes())) for file in files]
    read = {e.column: (e.min_value, e.max_value, e.severity == "critical") for s in suites for e in s.expectations}
    assert read == {r.name: (r.minimum, r.maximum, r.severity == "blocking") for r in load_rules("faq", {})}
