"""Runs a function of the benchmark in a process of its own, so that nothing is loaded, cached or running yet."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence

from benchmarks.bench import Bench
from benchmarks.meter import Cost, measure


def apart(bench: Bench, home: str, function: Callable[..., object], *arguments: object) -> Cost:
    """The arguments arrive as text. The output is what the function returned, as JSON."""
    script = (
        f"import json, sys; from {function.__module__} import {function.__name__} as function; "
        "print(json.dumps(function(*sys.argv[1:])))"
    )
    return measure([sys.executable, "-c", script, *map(str, arguments)], bench.home(home))


def returned(cost: Cost) -> dict[str, list[float]]:
    return dict(json.loads(cost.output))


def figures(title: str, columns: Sequence[str], rows: Iterable[tuple[str, Iterable[float]]]) -> None:
    print(f"\n### {title}\n\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, values in rows:
        print(f"| {name} |", *(f"{value:z,.{0 if value >= 100 else 1 if value >= 10 else 2}f} |" for value in values))
    sys.stdout.flush()
