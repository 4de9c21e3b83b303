"""API and skill graphs: whole commands at two sizes, and the quality of API search, beside graph-tool-call.

The peer parses a description, infers relations and writes one JSON file. It builds its search index at each start,
and has no parameter graph, database, audit or report. It does not read skills.
"""

import itertools
import json
import subprocess
import sys
import tarfile
from pathlib import Path

from benchmarks.bench import Bench, side_by_side, table
from benchmarks.interfaces import by_size, other_builds, time_calls
from graph_build.sources.apis.openapi import METHODS

API_COPIES, SKILLS = (1, 10, 100), (500, 5_000)
REQUEST, TASK = "reviews of the movie Titanic", "turn a spreadsheet of sales into a chart"


def tools(bench: Bench) -> None:
    for copies in API_COPIES:
        _time_apis(bench, copies)
    _time_skills(bench)
    print("\n### API search, as all@10 / MRR@10\n", flush=True)
    peer = ["--peer", str(bench.python_of("graph_tool_call")), "--queries", "200"]
    subprocess.run([sys.executable, "-m", "benchmarks.apis", "ranking", bench.data / "tools/apis", *peer], check=True)


def tool_interfaces(bench: Bench) -> None:
    sources = {
        "api": {f"{copies} × TMDB": _description(bench, copies) for copies in (API_COPIES[0], API_COPIES[-1])},
        "skills": {f"{count:,} skills": _library(bench, count) for count in SKILLS},
    }
    for kind, sizes in sources.items():
        builds, calls = {}, {}
        for size, source in sizes.items():
            costs = {"Build, CLI": bench.ours(source.stem + "-home", "build", source, "-c", kind, "--kind", kind)}
            costs |= other_builds(bench, source.stem, kind, source)
            builds[size] = {name: [cost.wall, cost.cpu, cost.megabytes] for name, cost in costs.items()}
            calls[size] = time_calls(bench, source.stem + "-home", kind)
        by_size(f"Building the kind {kind}", builds, "wall s", "CPU s", "peak MB")
        by_size(f"Calls on the kind {kind}", calls, "ms")


def _description(bench: Bench, copies: int) -> Path:
    """TMDB's description, repeated under other paths and operationIds."""
    document = json.loads((bench.data / "tools/apis/restbench-tmdb/openapi.json").read_bytes())
    document["paths"] = {
        f"/zone{copy}{path}": {
            key: value | {"operationId": f"zone{copy}_{value['operationId']}"} if key in METHODS else value
            for key, value in item.items()
        }
        for copy in range(copies)
        for path, item in document["paths"].items()
    }
    (spec := bench.scratch / f"openapi{copies}.json").write_text(json.dumps(document))
    return spec


def _time_apis(bench: Bench, copies: int) -> None:
    spec, saved, home = _description(bench, copies), bench.scratch / "peer.json", f"api{copies}"
    builds = side_by_side(
        {
            "graph-build": lambda _: bench.ours(home, "build", spec, "-c", "api", "--kind", "api", "--json"),
            "graph-tool-call": lambda _: bench.peer("graph_tool_call", "build", spec, saved),
        }
    )
    size = f"{json.loads(builds['graph-build'].output)['documents']:,} API operations"
    table(f"Building {size}", builds)
    searches = side_by_side(
        {
            "graph-build": lambda _: bench.ours(home, "search", "api", REQUEST),
            "graph-tool-call": lambda _: bench.peer("graph_tool_call", "search", saved, REQUEST),
        }
    )
    table(f"One cold search of {size}", searches)


def _library(bench: Bench, count: int) -> Path:
    """SkillsBench's library, repeated under other names."""
    with tarfile.open(bench.data / "tools/skills/skillsbench/library.tar.gz") as archive:
        archive.extractall(bench.scratch / "real", filter="data")
    files = sorted((bench.scratch / "real").rglob("SKILL.md"))
    library = bench.scratch / f"library{count}"
    for number, file in zip(range(count), itertools.cycle(files)):
        folder = Path(library, file.parent.name + f"-{number}" * (number >= len(files)))
        folder.mkdir(parents=True)
        (folder / file.name).write_bytes(file.read_bytes())
    return library


def _time_skills(bench: Bench) -> None:
    builds, searches = {}, {}
    for count in SKILLS:
        library, home = _library(bench, count), f"skills{count}"
        builds[f"{count:,} skills"] = bench.ours(home, "build", library, "-c", "skills", "--kind", "skills")
        searches[f"{count:,} skills"] = bench.ours(home, "search", "skills", TASK)
    table("Building skills", builds)
    table("One cold search of skills", searches)
