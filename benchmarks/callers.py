"""A user's program for each interface of a running process. Each function here runs apart."""

import http.client
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import psutil

COMMAND = [sys.executable, "-m", "graph_build"]
CALLS = 70
MCP_TOOLS = {"evidence": "search", "neighbours": "look_up", "bundle": "bundle_skills"}

Call = Callable[[str, dict[str, str]], object]


@contextmanager
def _python(collection: str) -> Iterator[Call]:
    import graph_build

    with graph_build.Client() as client:
        yield lambda feature, arguments: getattr(client, feature)(collection, **arguments)


@contextmanager
def _http(collection: str) -> Iterator[Call]:
    def call(feature: str, arguments: dict[str, str]) -> object:
        path = f"/api/collections/{collection}" + ("" if feature == "status" else f"/{feature}")
        if "question" in arguments:
            connection.request("POST", path, json.dumps(arguments).encode(), {"Content-Type": "application/json"})
        else:
            connection.request("GET", f"{path}?{urlencode(arguments)}")
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return json.load(response)

    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
            connection = http.client.HTTPConnection("127.0.0.1", port)
            yield call
        finally:
            server.terminate()


@contextmanager
def _mcp(collection: str) -> Iterator[Call]:
    """Bare JSON-RPC, so that the time is the server's."""

    def send(method: str, **message: object) -> Any:
        assert server.stdin
        assert server.stdout
        print(json.dumps({"jsonrpc": "2.0", "method": method, **message}), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())["result"] if "id" in message else None

    def call(feature: str, arguments: dict[str, str]) -> object:
        given = {"collection": collection} | ({"task": arguments["question"]} if feature == "bundle" else arguments)
        result = send("tools/call", id=1, params={"name": MCP_TOOLS[feature], "arguments": given})
        assert not result.get("isError"), result
        return result

    with subprocess.Popen([*COMMAND, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        who = {"name": "benchmark", "version": "1"}
        send("initialize", id=0, params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": who})
        send("notifications/initialized")
        yield call


def choose_calls(collection: str) -> dict[str, list[dict[str, str]]]:
    """Arguments for each feature, from among the best connected documents and entities, which cost most."""
    import graph_build

    with graph_build.Client() as client:
        if (kind := client.status(collection).kind) != "faq":
            nodes = client.find(collection, kind={"api": "Api", "skills": "Skill"}[kind], limit=CALLS)
            asked = [{"question": (client.entity(collection, node.id).text or node.label)[:200]} for node in nodes]
            named = [{"name": node.id} for node in nodes]
            calls = {"evidence": asked, "search": asked, "neighbours": named, "prerequisites": named}
            return calls | ({"bundle": asked} if kind == "skills" else {})
        documents, entities = (
            [node.label for node in random.Random(0).sample(client.find(collection, kind=kind, limit=1000), count)]
            for kind, count in (("Document", 2 * CALLS), ("Entity", CALLS))
        )
        edges = [client.neighbours(collection, entity, 1).edges[0] for entity in entities]
    return {
        # No question twice, since the analysis of its words is cached.
        "evidence": [{"question": title} for title in documents[:CALLS]],
        "search": [{"question": title} for title in documents[CALLS:]],
        **{feature: [{"name": entity} for entity in entities] for feature in ("neighbours", "entity")},
        "find": [{"text": entity} for entity in entities],
        "sentences": [{"source": edge.source, "target": edge.target} for edge in edges],
        **{feature: [{}] * CALLS for feature in ("topics", "status")},
    }


def time_calls(collection: str, interface: str, file: str) -> dict[str, list[float]]:
    """Milliseconds: from the start to the first answer, and then the median of each feature that the interface has."""
    calls: Mapping[str, list[dict[str, str]]] = json.loads(Path(file).read_text(encoding="utf-8"))
    started = time.perf_counter()
    with {"Python": _python, "HTTP": _http, "MCP": _mcp}[interface](collection) as call:
        call("evidence", calls["evidence"][0])
        medians = {"start to first answer": [1000 * (time.perf_counter() - started)]}
        for feature in (name for name in calls if interface != "MCP" or name in MCP_TOOLS):
            seconds = []
            for arguments in calls[feature]:
                started = time.perf_counter()
                call(feature, arguments)
                seconds.append(time.perf_counter() - started)
            medians[feature] = [1000 * statistics.median(seconds)]
    return medians


def time_mirror(folder: str) -> dict[str, list[float]]:
    """Wall and CPU seconds of each command, and the Bolt server's CPU seconds. The collection has two builds."""
    steps = {"First sync": "mirror", "Nothing changed": "mirror", "Rollback of a 1% edit": "rollback"}
    costs = {}
    # By name, because the tests have no type annotations.
    with import_module("tests.bolt_server").running(Path(folder)) as (url, server):

        def clocks() -> tuple[float, float, float]:
            return time.perf_counter(), sum(os.times()[2:4]), sum(psutil.Process(server).cpu_times()[:2])

        for name, command in steps.items():
            before, variables = clocks(), os.environ | {"GRAPH_BUILD_NEO4J_URL": url}
            subprocess.run([*COMMAND, command, "faq"], env=variables, stdout=subprocess.DEVNULL, check=True)
            costs[name] = [now - then for now, then in zip(clocks(), before, strict=True)]
    return costs
