"""Searches over HTTP at a steady rate while another process builds and publishes.

    python benchmarks/http_load.py [FAQ_FILE] [--rate 300] [--nice 0] [--json]

Without a file, 3,000 FAQs are mixed from the sentences of the sample. Requests leave on schedule whether or not
earlier ones have come back, and each is timed from when it was due, so that a stall counts against all that it delays.
Exit status 1 means that the target was missed.
"""

import argparse
import asyncio
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import psutil

from graph_build.config import Collection
from graph_build.sources.faq import read_faq

SAMPLE = Path(__file__).parent.parent / "samples" / "faq.csv"
DOCUMENTS = 3_000
TARGET_P95_MILLISECONDS = 25
CONNECTIONS = 64
SETTLING_SECONDS = 5  # of load before the build, and again after the move
PATIENCE_SECONDS = 600
TIMEOUT_SECONDS = 2  # a request that waits longer for a connection is an error
NEW_BUILD = 2
COMMAND = [sys.executable, "-m", "graph_build"]


@dataclass(frozen=True)
class Answer:
    due: float
    seconds: float
    build: int | None  # None for an error


def corpus(source: Path | None, chance: random.Random) -> pl.DataFrame:
    """A file with too few FAQs is filled up with new ones, mixed from its own questions and sentences."""
    records = read_faq(Collection(name="load", sources=[str(source or SAMPLE)])).records
    rows = records.select("title", "text").rows()[:DOCUMENTS]
    titles = [title for title, _ in rows]
    sentences = [sentence for _, text in rows for sentence in re.split(r"(?<=\.)\s+", text)]
    while len(rows) < DOCUMENTS:
        rows.append((" ".join(chance.sample(titles, 2)), " ".join(chance.sample(sentences, 8))))
    return pl.DataFrame(rows, ["question", "answer"], orient="row").with_row_index("id", 1)


def question(titles: list[str], chance: random.Random) -> str:
    """A title with a word left out and one of another put in, so that hardly any is asked twice."""
    words = chance.choice(titles).split()[:12]
    words[chance.randrange(len(words))] = chance.choice(chance.choice(titles).split())
    return " ".join(words)


async def load(port: int, rate: int, titles: list[str], build: list[str]) -> tuple[list[Answer], float]:
    """The answers, and when the build began. A bare socket client leaves the cores to the server and the build."""
    idle: asyncio.Queue[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = asyncio.Queue()
    for _ in range(CONNECTIONS):
        idle.put_nowait(await asyncio.open_connection("127.0.0.1", port))
    answers: list[Answer] = []

    async def ask(text: str, due: float) -> None:
        body = json.dumps({"question": text}).encode()
        reader, writer = await idle.get()
        if time.perf_counter() - due > TIMEOUT_SECONDS:
            answers.append(Answer(due, time.perf_counter() - due, None))
            idle.put_nowait((reader, writer))
            return
        writer.write(
            b"POST /api/collections/load/search HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        reply = json.loads(await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0])))
        good = head.startswith(b"HTTP/1.1 200") and not reply["degraded"]
        answers.append(Answer(due, time.perf_counter() - due, reply["build"] if good else None))
        idle.put_nowait((reader, writer))

    chance, started, builder, moved = random.Random(1), time.perf_counter(), None, None
    async with asyncio.TaskGroup() as requests:
        for number in range(rate * PATIENCE_SECONDS):
            due = started + number / rate
            await asyncio.sleep(due - time.perf_counter())
            requests.create_task(ask(question(titles, chance), due))
            if not builder and due > started + SETTLING_SECONDS:
                builder = subprocess.Popen(build, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            if builder and number % rate == 0 and builder.poll():
                sys.exit(f"The build failed: {builder.communicate()[1]}")
            if not moved and any(answer.build == NEW_BUILD for answer in answers[-CONNECTIONS:]):
                moved = due
            if moved and due > moved + SETTLING_SECONDS:
                break
    if builder:
        builder.communicate()
    return answers, started + SETTLING_SECONDS


def latencies(answers: list[Answer]) -> dict[str, float]:
    found = np.percentile([1000 * answer.seconds for answer in answers], [50, 95, 99, 100]).round(1).tolist()
    return dict(zip(("p50", "p95", "p99", "max"), found, strict=True))


def measure(folder: Path, source: Path | None, rate: int, nice: int) -> dict[str, Any]:
    faqs, file = corpus(source, random.Random(0)), folder / "faq.csv"
    build = [*COMMAND, "build", str(file), "--collection", "load"]
    faqs.write_csv(file)
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    edit = pl.when(pl.col("id") % 100 == 0).then(pl.lit(" 내용이 바뀌었습니다.")).otherwise(pl.lit(""))
    faqs.with_columns(pl.col("answer") + edit).write_csv(file)
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            port, process = int(re.findall(r":(\d+)/", server.stdout.readline())[0]), psutil.Process(server.pid)
            others, before = os.getloadavg()[0], sum(process.cpu_times()[:2])
            titles = [title for title in faqs["question"] if title.strip()]
            answers, began = asyncio.run(load(port, rate, titles, ["nice", "-n", str(nice), *build]))
            cpu, memory = sum(process.cpu_times()[:2]) - before, process.memory_info().rss
        finally:
            server.terminate()
    moved = min(answer.due + answer.seconds for answer in answers if answer.build == NEW_BUILD)
    answered = sum(answer.build is not None for answer in answers)
    span = max(answer.due + answer.seconds for answer in answers) - min(answer.due for answer in answers)
    return {
        "documents": faqs.height,
        "requests": len(answers),
        "per_second": round(answered / span),
        "errors": len(answers) - answered,
        "answers_by_build": dict(Counter(answer.build for answer in answers)),
        "milliseconds": latencies(answers),
        "milliseconds_before_the_build": latencies([answer for answer in answers if answer.due < began]),
        "milliseconds_while_building_and_moving": latencies([one for one in answers if began <= one.due <= moved]),
        "server_cpu_milliseconds_per_request": round(1000 * cpu / answered, 2),
        "server_megabytes": memory >> 20,
        "cores": os.cpu_count(),
        "load_average_before": round(others, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", nargs="?", type=Path)
    parser.add_argument("--rate", type=int, default=300)
    parser.add_argument("--nice", type=int, default=0, help="how far the build yields the cores to the server")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # A home, a cluster and a configuration of its own: no real database, mirror or alert channel is touched.
        for name in [name for name in os.environ if name.startswith("GRAPH_BUILD_")]:
            del os.environ[name]
        os.environ |= {"GRAPH_BUILD_HOME": f"{folder}/home", "GRAPH_BUILD_CONFIG": os.devnull}
        figures = measure(Path(folder), given.source and given.source.absolute(), given.rate, given.nice)
    print(json.dumps(figures) if given.json else "\n".join(f"{name}: {value}" for name, value in figures.items()))
    slowest = figures["milliseconds_while_building_and_moving"]["p95"]
    sys.exit(figures["errors"] > 0 or slowest >= TARGET_P95_MILLISECONDS)


if __name__ == "__main__":
    main()
