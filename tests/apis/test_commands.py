import csv
import json
import shutil
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from graph_build.cli import app
from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.pipeline import operations
from graph_build.pipeline.run import Run
from tests.apis.tools import SAMPLE, fields, get, openapi, tool, write
from tests.product import json_of


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def build(environment, source, **files):
    with Run(Collection(name="shop", kind="api", sources=str(source), api=files), environment) as running:
        return operations.build(running)


def test_the_commands_of_every_kind_work_on_apis(environment):
    source = shutil.copytree(SAMPLE, "apis")
    built = json_of("build", source, "-c", "shop", "--kind", "api", "--dependencies", "apis/dependencies.tsv")
    assert (built["status"], built["documents"]) == ("published", 14)
    assert all(check["passed"] for check in built["checks"])
    found = json.loads(run("search", "shop", "받을 곳 바꾸기", "-k", 4, "--json"))
    assert set(found["hits"][0]["prerequisites"]) == {"verify_phone", "list_lockers"}
    assert json.loads(run("evaluate", "shop", "apis/golden.csv", "--json"))["stages"][-1]["all@10"] == 1
    run("export", "shop", "--format", "jsonl", "--out", "export")
    kinds = {json.loads(line)["kind"] for line in Path("export/edges.jsonl").read_bytes().splitlines()}
    assert kinds == {"HAS_INPUT", "HAS_OUTPUT", "FEEDS", "REQUIRES"}

    write(Path("apis/more.json"), tool("cancel_order", ["order_id"]))
    build(environment, source)
    assert "cancel_order" in run("diff", "shop")
    assert build(environment, source).status == "unchanged"

    assert json.loads(run("api", "cascade", "shop", "--json"))["cascade"][-1]["step"] == "context"
    assert run("api", "producers", "shop", "cancel_order", "order_id").startswith("1. GET /orders  id")
    assert len(json.loads(run("api", "sample", "shop", "--shape", "fork", "--count", 1, "--json"))["apis"]) == 3


def test_feedback_reaches_the_next_build(environment):
    source = write(Path("tools.json"), [tool("unlock"), tool("enter")])
    build(environment, source)
    for _ in range(5):
        run("feedback", "shop", "unlock", "enter")
    build(environment, source)
    assert json.loads(run("search", "shop", "enter", "--json"))["order"] == ["unlock", "enter"]


def test_a_review_goes_out_as_text_and_comes_back(environment):
    source = write(Path("tools.json"), [tool("=locate", gives=fields("city")), tool("forecast", ["city"])])
    build(environment, source)
    run("api", "review", "shop", "--out", "pairs.csv")
    header, row = csv.reader(Path("pairs.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row[:5] == ["'=locate", "city", "forecast", "city", ""]
    assert build(environment, source, verdicts="pairs.csv").build.counts["FEEDS"] == 1
    write(Path("pairs.csv"), f"{','.join(header[:5])}\n{','.join(row[:4])},none\n")
    assert "FEEDS" not in build(environment, source, verdicts="pairs.csv").build.counts
    with pytest.raises(InputError, match="exists already"):
        run("api", "review", "shop", "--out", "pairs.csv")
    run("api", "review", "shop", "--out", "again.csv")
    assert "'=locate,city,forecast,city,none" in Path("again.csv").read_text(encoding="utf-8")


def test_hints_change_only_descriptions_and_do_not_pile_up(environment):
    build(environment, SAMPLE)
    run("api", "hints", "shop", "--out", "once")
    hinted = yaml.safe_load(Path("once/bookshop.yaml").read_bytes())
    hint = hinted["paths"]["/orders/{id}/refund"]["post"]["description"]
    assert hint == "[Dependencies] id comes from listOrders (id) or createOrder (id). Usually preceded by: listOrders."
    tools, original = (json.loads((folder / "courier.json").read_bytes())["tools"] for folder in (Path("once"), SAMPLE))
    assert [one | {"description": ""} for one in tools] == [one | {"description": ""} for one in original]
    assert tools[2]["description"].startswith(
        "받을 곳을 바꿉니다.\n\n[Dependencies] locker_id comes from list_lockers."
    )

    build(environment, "once")
    run("api", "hints", "shop", "--out", "twice")
    assert Path("twice/bookshop.yaml").read_bytes() == Path("once/bookshop.yaml").read_bytes()
    with pytest.raises(InputError, match="would be overwritten"):
        run("api", "hints", "shop", "--out", "once")
    with pytest.raises(InputError, match="lies among the sources"):
        run("api", "hints", "shop", "--out", "once/more")


def test_the_audit_warns_of_each_defect(environment):
    tools = [tool(f"give{n}", gives=fields("user_id")) for n in range(3)]
    tools += [tool(f"take{n}", ["user_id", f"lost{n}_id", f"gone{n}_id"]) for n in range(40)]
    write(Path("apis/tools.json"), tools)
    write(Path("apis/spec.json"), openapi({"/x": get({"$ref": "#/nowhere"})}))
    declared = write(Path("declared.tsv"), "prerequisite\ttool\ngive0\tgive1\ngive1\tgive0\nghost\tgive2\n")
    outcome = build(environment, "apis", dependencies=declared)
    failed = {check.name: check.offenders for check in outcome.build.checks if not check.passed}
    assert outcome.status == "published"
    assert failed["requirement_cycles"] == ["give0 ↔ give1"]
    assert failed["unknown_names"] == ["ghost"]
    assert failed["unresolved_references"] == ["#/nowhere: nothing stands there"]
    assert failed["hub_parameters"][0] == "give0 → user_id"
    assert failed["unproduced_input_share"][0] == "take0: gone0_id"


def test_the_audit_warns_of_dense_and_weak_edges(environment):
    tools = [tool(f"give{n}", gives=fields("city")) for n in range(10)] + [
        tool(f"take{n}", ["city"]) for n in range(10)
    ]
    checks = build(environment, write(Path("tools.json"), tools)).build.checks
    assert {check.name for check in checks if not check.passed} == {"edge_density", "weak_edge_share"}
