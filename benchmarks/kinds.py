"""API and skill graphs, beside their peer."""

import subprocess
import sys

from benchmarks.bench import Bench


def tools(bench: Bench) -> None:
    print("\n### API search\n", flush=True)
    peer = ["--peer", str(bench.python_of("graph_tool_call")), "--queries", "200"]
    subprocess.run([sys.executable, "-m", "benchmarks.apis", "ranking", bench.data / "tools/apis", *peer], check=True)
