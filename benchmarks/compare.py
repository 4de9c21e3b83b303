"""Runs graph-build and its peers side by side, and prints their costs and ratios as Markdown.

usage: python -m benchmarks.compare DATA [--only PART,...] [--peers FOLDER]

docs/performance.md says what DATA holds, and what each peer does in the timed span.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import faqs, formats, interfaces, kinds, planner, sharding
from benchmarks.bench import Bench

PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        faqs.faq,
        faqs.others,
        faqs.large,
        faqs.growth,
        formats.formats,
        interfaces.interfaces,
        planner.neighbours,
        sharding.shards,
        kinds.tools,
        kinds.tool_interfaces,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default=",".join(PARTS), help="parts to run, of: %(default)s")
    parser.add_argument("--peers", type=Path, default=Path(".venv/peers"), help="where the peers are installed")
    newer = sys.executable if sys.version_info >= (3, 12) else "python3.12"
    parser.add_argument("--newer-python", default=newer, help="for synaptic-memory, which needs 3.12 or later")
    options = parser.parse_args()
    if unknown := set(options.only.split(",")) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}. The parts: {', '.join(PARTS)}")
    for name in options.only.split(","):
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Bench(options.data.absolute(), Path(scratch), options.peers.absolute(), options.newer_python))


if __name__ == "__main__":
    main()
