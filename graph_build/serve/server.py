"""Runs the HTTP API until it is told to stop."""

import gc
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from graph_build.api import Client
from graph_build.errors import ServiceError
from graph_build.serve.guard import read_token
from graph_build.serve.http import create_app

# A request gives up the interpreter several times. While a build loads, it would wait 5 ms to get it back each time.
SWITCH_SECONDS = 0.0002
SHUTDOWN_SECONDS = 10


def serve(host: str, port: int, announce: Callable[[str], None]) -> None:
    """`announce` is given the URL once every collection is loaded."""
    token = read_token(host)
    # uvicorn raises the signal again once it has stopped, and the private cluster must still be let go.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _listen(host, port) as listener, Client(preload=True) as client:
        client.refresh()
        config = uvicorn.Config(
            create_app(client, token),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        config.load()
        gc.collect()
        gc.freeze()  # a full collection of the libraries' objects would stall every request
        sys.setswitchinterval(SWITCH_SECONDS)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise ServiceError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from None
