"""Commands that keep answering: over HTTP, and over MCP."""

import os
from typing import Annotated

import typer

from graph_build.cli.app import app


def _prepare() -> None:
    import logging

    # One question is too little work to share out, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("graph_build").setLevel(logging.INFO)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs GRAPH_BUILD_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8765,
) -> None:
    """Serve the explorer and the HTTP API."""
    _prepare()
    from graph_build.serve import server

    server.serve(host, port, lambda url: typer.echo(f"The explorer and the API are at {url} (Ctrl-C stops them)."))


@app.command()
def mcp() -> None:
    """Serve agents over the Model Context Protocol, on standard input and output."""
    _prepare()
    from graph_build.api import Client
    from graph_build.serve.mcp import create_server

    with Client() as client:
        create_server(client).run()
