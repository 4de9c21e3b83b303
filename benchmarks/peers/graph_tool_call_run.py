"""graph-tool-call with its defaults and no model.

usage: graph_tool_call_run.py rank SPEC.json [DECLARED.tsv] < {"id": "query", ...}    prints hits and CPU time as JSON
       graph_tool_call_run.py build SPEC.json GRAPH.json
       graph_tool_call_run.py search GRAPH.json QUERY
"""

import csv
import json
import sys
import time
from pathlib import Path

from graph_tool_call import ToolGraph


def refuse_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the peer tried to use the network")


def closure(names: list[str], needs: dict[str, list[str]], found: list[str]) -> list[str]:
    for name in names:
        if name not in found:
            found.append(name)
            closure(needs.get(name, []), needs, found)
    return found


def ingest(spec: str) -> ToolGraph:
    document, graph = json.loads(Path(spec).read_bytes()), ToolGraph()
    if "tools" in document:
        graph.ingest_mcp_tools(document["tools"])
    else:
        graph.ingest_openapi(document)
    return graph


def build(spec: str, saved: str) -> None:
    ingest(spec).save(saved)


def search(saved: str, query: str) -> None:
    print([tool.name for tool in ToolGraph.load(saved).retrieve(query, top_k=10)])


def rank(spec: str, declared: str = "") -> None:
    graph = ingest(spec)
    needs: dict[str, list[str]] = {}
    if declared:
        for row in csv.DictReader(Path(declared).read_text(encoding="utf-8").splitlines(), delimiter="\t"):
            graph.add_relation(row["tool"], row["prerequisite"], "requires")
            needs.setdefault(row["tool"], []).append(row["prerequisite"])
    queries = json.load(sys.stdin)
    graph.retrieve(next(iter(queries.values())), top_k=10)  # the first query builds its index
    started = time.process_time()
    results = {key: graph.retrieve_with_scores(text, top_k=10) for key, text in queries.items()}
    milliseconds = 1000 * (time.process_time() - started) / len(queries)
    hits = {key: [result.tool.name for result in found] for key, found in results.items()}
    # It reports prerequisites beside its hits. Here each hit is followed by its own and by all that is declared.
    followed = {
        key: closure([name for result in found for name in (result.tool.name, *result.prerequisites)], needs, [])[:10]
        for key, found in results.items()
    }
    print(json.dumps({"hits": hits, "followed": followed, "milliseconds": milliseconds}))


if __name__ == "__main__":
    sys.addaudithook(refuse_network)
    {"rank": rank, "build": build, "search": search}[sys.argv[1]](*sys.argv[2:])
