"""The HTTP API. A function's name and docstring are its operation's id and description in OpenAPI."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from graph_build.api import Client, Entity
from graph_build.errors import GraphBuildError, InputError, NotFoundError
from graph_build.search.browsing import Neighbourhood, Node, Quotation
from graph_build.search.results import Evidence, Result
from graph_build.serve import shapes
from graph_build.serve.guard import Guard, refusal
from graph_build.serve.metrics import Builds, Timing

EXPLORER = Path(__file__).parent / "explorer"
COLLECTION = "/api/collections/{collection}"
# A report styles itself inline. The sandbox keeps it apart from the explorer and its token.
REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
SHOWN_FAULTS = 5
# A search within these takes a few milliseconds, for which the event loop can wait.
BRIEF_QUESTION, BRIEF_HITS = 300, 20

Name = Annotated[str, Query(description="A node's id, label or alias, or the id that a search shows.")]


def create_app(client: Client, token: str | None = None) -> ASGIApp:
    app = FastAPI(
        title="graph-build",
        version=version("graph-build"),
        docs_url=None,  # both pages load their scripts from a CDN
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": shapes.Refusal}, 503: {"model": shapes.Refusal}},
    )
    registry = CollectorRegistry()
    registry.register(Builds(client))
    _add_questions(app, client)
    _add_browsing(app, client)
    _add_state(app, client, registry)
    for failure in (GraphBuildError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(failure, _refuse)

    @app.get("/", include_in_schema=False)
    def explorer() -> Response:
        return FileResponse(EXPLORER / "index.html")

    app.mount("/explorer", StaticFiles(directory=EXPLORER), "explorer_files")
    if token:
        described = app.openapi()
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"token": []}]
    return Timing(Guard(app, token), registry)


def _json(value: Any) -> Response:
    """As it is. FastAPI would validate it first, at the cost of another turn in its thread pool."""
    return Response(to_json(value, inf_nan_mode="null"), media_type="application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (
            f"{'.'.join(map(str, fault['loc']))[:100]}: {fault['msg']}" for fault in error.errors()[:SHOWN_FAULTS]
        )
        return refusal(400, f"{'; '.join(faults)}. /openapi.json describes each request.")
    if isinstance(error, HTTPException):
        response = refusal(error.status_code, f"{error.detail}. /openapi.json describes each request.")
        response.headers.update(error.headers or {})
        return response
    if not isinstance(error, GraphBuildError):
        return refusal(500, f"The server failed with {type(error).__name__}. Its log has the details.")
    return refusal(
        404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InputError) else 503, str(error)
    )


def _add_questions(app: FastAPI, client: Client) -> None:
    async def answer(collection: str, asked: shapes.EvidenceRequest, ask: Callable[[], Result | Evidence]) -> Response:
        # The way to a thread and back would add a quarter to the cost of a brief search.
        if len(asked.question) <= BRIEF_QUESTION and asked.k <= BRIEF_HITS and client.answers_at_once(collection):
            return _json(ask().as_json())
        return await run_in_threadpool(lambda: _json(ask().as_json()))

    @app.post(f"{COLLECTION}/search", response_model=shapes.Result)
    async def search(collection: str, asked: shapes.SearchRequest) -> Response:
        """The best distinct documents, each with its best passage."""
        ask = partial(client.search, collection, asked.question, asked.k, explain=asked.explain)
        return await answer(collection, asked, ask)

    @app.post(f"{COLLECTION}/evidence", response_model=shapes.Evidence)
    async def evidence(collection: str, asked: shapes.EvidenceRequest) -> Response:
        """What to give an answering model: passages that differ, and facts from the graph."""
        return await answer(collection, asked, partial(client.evidence, collection, asked.question, asked.k))

    @app.post(f"{COLLECTION}/bundle", response_model=shapes.Bundle)
    def bundle(collection: str, asked: shapes.BundleRequest) -> Response:
        """The skills for a task, prerequisites first, within a budget of tokens."""
        return _json(client.bundle(collection, asked.question, asked.budget).as_json())

    @app.get(f"{COLLECTION}/prerequisites")
    def prerequisites(collection: str, name: Name) -> shapes.Prerequisites:
        """What must come before a tool or a skill, in an order in which to use them."""
        return shapes.Prerequisites(prerequisites=client.prerequisites(collection, name))

    @app.post(f"{COLLECTION}/feedback", status_code=204)
    def feedback(collection: str, told: shapes.FeedbackRequest) -> None:
        """Records which tools or skills were used together. The next build weighs its edges by it."""
        client.feedback(collection, told.used, told.worked)


def _add_browsing(app: FastAPI, client: Client) -> None:
    @app.get(f"{COLLECTION}/find")
    def find(collection: str, text: str = "", kind: str | None = None, limit: int = 20) -> list[Node]:
        """Nodes whose label or alias holds the text. Without a text, the best connected."""
        return client.find(collection, text, kind, limit)

    @app.get(f"{COLLECTION}/entity")
    def entity(collection: str, name: Name) -> Entity:
        """One node, with its aliases among its properties, and its whole text if it is a document."""
        return client.entity(collection, name)

    @app.get(f"{COLLECTION}/neighbours")
    def neighbours(
        collection: str, name: Name, limit: int = 10, kind: Annotated[list[str] | None, Query()] = None
    ) -> Neighbourhood:
        """A node's strongest `limit` edges of each kind and direction. Repeat `kind` to choose several."""
        return client.neighbours(collection, name, limit, kind or ())

    @app.get(f"{COLLECTION}/sentences")
    def sentences(collection: str, source: Name, target: Name) -> list[Quotation]:
        """Up to three sentences of the corpus behind an edge."""
        return client.sentences(collection, source, target)

    @app.get(f"{COLLECTION}/topics")
    def topics(collection: str, limit: int = 50) -> list[Node]:
        """The largest topics. A topic's entities are its neighbours."""
        return client.topics(collection, limit)


def _add_state(app: FastAPI, client: Client, registry: CollectorRegistry) -> None:
    @app.get("/api/collections")
    def collections() -> list[shapes.Collection]:
        """Every collection, with its live build."""
        return [shapes.Collection.of(status) for status in client.collections()]

    @app.get(COLLECTION)
    def status(collection: str) -> shapes.History:
        """A collection's live build, and its recent builds with their checks."""
        found = client.status(collection)
        return shapes.History.of(found, builds=found.builds)

    @app.get(f"{COLLECTION}/builds/{{build}}/report", response_class=HTMLResponse)
    def report(collection: str, build: int) -> Response:
        """A build's report."""
        return HTMLResponse(client.report(collection, build), headers={"content-security-policy": REPORT_POLICY})

    @app.get("/health")
    async def health() -> shapes.Health:
        """200 for as long as the server answers, with or without PostgreSQL. It needs no token."""
        return shapes.Health(database=client.connected)

    @app.get("/metrics", response_class=Response)
    def metrics() -> Response:
        """Freshness, checks and request times, for Prometheus."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
