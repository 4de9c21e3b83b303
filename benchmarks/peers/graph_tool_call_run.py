"""graph-tool-call with its defaults and no model. Prints its hits and its CPU time as JSON.

usage: graph_tool_call_run.py SPEC.json [DECLARED.tsv] < {"id": "query", ...}
"""

import csv
import json
import sys
import time
from pathlib import Path


def refuse_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the peer tried to use the network")


def main(spec: str, declared: str = "") -> None:
    sys.addaudithook(refuse_network)
    from graph_tool_call import ToolGraph

    document, graph = json.loads(Path(spec).read_bytes()), ToolGraph()
    if "tools" in document:
        graph.ingest_mcp_tools(document["tools"])
    else:
        graph.ingest_openapi(document)
    if declared:
        for row in csv.DictReader(Path(declared).read_text(encoding="utf-8").splitlines(), delimiter="\t"):
            graph.add_relation(row["tool"], row["prerequisite"], "requires")
    queries = json.load(sys.stdin)
    graph.retrieve(next(iter(queries.values())), top_k=10)  # the first query builds its index
    started = time.process_time()
    hits = {key: [tool.name for tool in graph.retrieve(text, top_k=10)] for key, text in queries.items()}
    print(json.dumps({"hits": hits, "milliseconds": 1000 * (time.process_time() - started) / len(queries)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
