"""Ways to use the product in a test: its sample, its command and its pipeline."""

import csv
import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from graph_build.config import Collection
from graph_build.pipeline import operations
from graph_build.pipeline.run import Run
from graph_build.store import builds, tables
from graph_build.store.database import connect
from graph_build.store.export import export

with (Path(__file__).parent.parent / "samples" / "faq.csv").open(encoding="utf-8-sig", newline="") as sample:
    HEADER, *FAQS = csv.reader(sample)


def write_faqs(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])
    return str(path)


def command(*arguments, **options):
    line = [sys.executable, "-m", "graph_build", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", timeout=600, **options)


def json_of(*arguments, status=0):
    finished = command(*arguments, "--json")
    assert finished.returncode == status, finished.stderr
    return json.loads(finished.stdout)


def faq_run(environment, name="faq", **settings):
    return Run(Collection(name=name, sources=str(environment.home.parent / f"{name}.csv"), **settings), environment)


def build(environment, rows, name="faq", *, full=False, dry_run=False, **settings):
    write_faqs(environment.home.parent / f"{name}.csv", rows)
    with faq_run(environment, name, **settings) as run:
        return operations.build(run, full=full, dry_run=dry_run)


def exported(environment, name="faq"):
    """The bytes of the live build's export."""
    with connect(environment) as database:
        graph = tables.read_graph(database, builds.require_live(database, name).id)
    return {path.stem: path.read_bytes() for path in export(graph, "jsonl", environment.home.parent / "export")}


@contextmanager
def json_server(answer):
    """Yields the port of a loopback server. `answer(request, body)` returns a status and a JSON value."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, reply = answer(self, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def webhook():
    """Yields an Apprise URL, and the alerts that it has taken."""
    received = []
    with json_server(lambda _, body: (200, received.append(body))) as port:
        yield f"json://127.0.0.1:{port}/", received
