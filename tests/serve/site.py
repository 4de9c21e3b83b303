"""A running `graph-build serve`, and small collections for it."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

TOKEN = "a-token-for-tests-only"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
QUESTION = "전세 대출 받는 거 임대인이 허락해 줘야 돼요?"  # the sample's FAQ 15 answers it


def operation(summary, returns, *takes):
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in returns}}
    return {
        "summary": summary,
        "parameters": [{"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in takes],
        "responses": {"200": {"description": "OK", "content": {"application/json": {"schema": schema}}}},
    }


def write_shop(path):
    paths = {
        "/customers": {"get": operation("Find a customer by name", ["customer_id", "name"])},
        "/customers/{customer_id}/orders": {"get": operation("List purchases", ["order_id", "total"], "customer_id")},
        "/orders/{order_id}/refund": {"post": operation("Refund a payment", ["receipt"], "order_id")},
        "/weather": {"get": operation("Tomorrow's forecast", ["temperature"])},
    }
    path.write_text(json.dumps({"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "paths": paths}))
    return path


REFUND, BEFORE_REFUND = "POST /orders/{order_id}/refund", ["GET /customers", "GET /customers/{customer_id}/orders"]


@contextmanager
def serving(variables):
    """Yields a client of the server, which must then stop cleanly."""
    line = [sys.executable, "-m", "graph_build", "serve", "--port", "0"]
    with subprocess.Popen(line, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            [url] = re.findall(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
                yield http
        finally:
            server.terminate()
    assert server.returncode == 0


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
