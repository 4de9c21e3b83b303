"""Refreshes a build's planner statistics, and tests them on the queries that readers really run."""

from collections.abc import Iterator
from typing import Any

import psycopg

from graph_build.history import Plan
from graph_build.store.database import Database, scalar
from graph_build.store.tables import for_build

CAP = 30
# Rarer kinds of edge are too few to make a plan slow, and too few for the planner's sample to see.
MIN_KIND_SHARE = 0.1
SAMPLED_EDGES = 50_000

# Each common kind of edge with the node that has most of them, for which an underestimate would cost most.
_BUSIEST = """
WITH sample AS (SELECT * FROM {edges} TABLESAMPLE SYSTEM (%s) REPEATABLE (0))
SELECT kind, mode() WITHIN GROUP (ORDER BY source), mode() WITHIN GROUP (ORDER BY target)
FROM sample GROUP BY kind HAVING count(*) >= %s * (SELECT count(*) FROM sample) ORDER BY kind
"""


def refresh(database: Database, build: int) -> None:
    database.execute(for_build("ANALYZE {nodes}, {edges}", build))


def check_plans(database: Database, build: int, counts: dict[str, int]) -> list[Plan]:
    """`counts` has the build's true number of "edges", and of each kind of them."""
    percent = min(100, 100 * SAMPLED_EDGES / max(counts["edges"], 1))
    plans = []
    for kind, source, target in database.execute(for_build(_BUSIEST, build), [percent, MIN_KIND_SHARE]).fetchall():
        # What every join of a user's own begins with. Its true size is known, so it need not be run.
        scan = _explain(database, "", for_build("SELECT FROM {edges} WHERE kind = $1", build).as_string(), kind)
        estimate = scan["Plan"]["Plan Rows"]
        plans.append(Plan(query=f"all {kind}", estimated=estimate, actual=counts[kind], milliseconds=0))
        for end, node in (("source", source), ("target", target)):
            query = scalar(database, "SELECT graph_build.strongest_query(%s, %s)", build, end)
            run = _explain(database, "ANALYZE, TIMING false,", query, node, kind, CAP)
            name, milliseconds = f"strongest {kind} of a {end}", run["Execution Time"]
            steps = [
                Plan(query=name, estimated=step["Plan Rows"], actual=step["Actual Rows"], milliseconds=milliseconds)
                for step in _steps(run["Plan"])
            ]
            plans.append(max(steps, key=lambda plan: (plan.error, plan.actual)))
    return plans


def _explain(database: Database, options: str, query: str, *parameters: object) -> Any:
    with psycopg.RawCursor(database) as cursor:
        [(report,)] = cursor.execute(f"EXPLAIN ({options} FORMAT json) {query}", parameters).fetchall()
    return report[0]


def _steps(step: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield step
    for child in step.get("Plans", []):
        yield from _steps(child)
