"""What decides whether a build is needed: its input, its settings and the code."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import polars as pl

from graph_build.config import Collection
from graph_build.kind import Corpus

# These say where, when and how a collection is built, but not what comes of it.
OPERATING_SETTINGS = {"name", "sources", "schedule", "timezone", "shards", "keep_builds", "alerts"}
# Packages that cannot change a graph or its audit.
INTERFACES = {"cli", "orchestration", "report", "serve"}
ROWS_AT_ONCE = 10_000


def fingerprint(corpus: Corpus, collection: Collection) -> str:
    settings = collection.model_dump(mode="json", exclude=OPERATING_SETTINGS)
    digest = hashlib.sha256(json.dumps([_code_version(), settings], sort_keys=True).encode())
    # A rejected row's place shifts with the rows around it.
    tables = {**corpus.extras, "records": corpus.records, "rejects": corpus.rejects.drop("place").sort(pl.all())}
    for name, table in sorted(tables.items()):
        digest.update(name.encode())
        for rows in table.iter_slices(ROWS_AT_ONCE):
            digest.update(rows.write_ndjson().encode())
    return digest.hexdigest()


@cache
def _code_version() -> str:
    """The code itself rather than a version number, which stays the same between two installs from git."""
    package = Path(__file__).parent.parent
    sources = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in INTERFACES]
    suites = Path(str(files("graph_build.expectations"))).glob("*.json")
    digest = hashlib.sha256(version("kiwipiepy").encode())
    for path in [*sorted(sources), *sorted(suites)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()
