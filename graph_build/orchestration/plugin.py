"""The pages that the plugin serves inside Airflow's API server."""

from datetime import UTC, datetime
from urllib.parse import urlencode

from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag, requires_authenticated
from airflow.configuration import conf
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse

from graph_build.config import Collection, Project, collection_name
from graph_build.errors import GraphBuildError, InputError, machine_errors
from graph_build.orchestration import names
from graph_build.orchestration.connections import task_environment
from graph_build.pipeline.reports import fullest_report
from graph_build.pipeline.work import WorkFolder
from graph_build.quality import alerts
from graph_build.report import pages
from graph_build.store import builds
from graph_build.store.database import Database, connect

LISTED_BUILDS = 10
HEADERS = {"Content-Security-Policy": f"{pages.POLICY}; frame-ancestors 'self'", "Cache-Control": "no-store"}

# Airflow guards nothing that a plugin mounts, and FastAPI's own schema and docs would bypass the dependency.
app = FastAPI(openapi_url=None, dependencies=[Depends(requires_authenticated())])


@app.get("/")
def overview(request: Request, user: GetUserDep) -> HTMLResponse:
    project = Project.find()
    with machine_errors(), connect(task_environment()) as database:
        stored = builds.collections(database)
        visible = [name for name in sorted({*stored, *project.entries}) if _may_read(name, request, user)]
        summaries = [_summary(database, project, name, stored) for name in visible]
    return HTMLResponse(pages.overview_page(summaries), headers=HEADERS)


@app.get("/{name}/{number:int}")
def report(name: str, number: int, request: Request, user: GetUserDep) -> HTMLResponse:
    name = collection_name(name)
    if not _may_read(name, request, user):
        raise HTTPException(403, f"It needs permission to read the DAG {names.dag_id(name)}.")
    environment = task_environment()
    with machine_errors(), connect(environment) as database:
        try:
            builds.get(database, name, number)
        except InputError as error:
            raise HTTPException(404, str(error)) from None
        page = fullest_report(database, WorkFolder(environment.work_url), name, number, home="../")
    return HTMLResponse(page, headers=HEADERS)


def _may_read(name: str, request: Request, user: GetUserDep) -> bool:
    try:
        requires_access_dag("GET", param_dag_id=names.dag_id(name))(request, user)
    except HTTPException:
        return False
    return True


def _summary(database: Database, project: Project, name: str, stored: dict[str, datetime | None]) -> pages.Summary:
    recent = builds.history(database, name, LISTED_BUILDS) if name in stored else []
    problem = None
    try:
        collection = pages.display_settings(recent[0]) if name not in project.entries else project.collection(name)
    except InputError as error:
        collection, problem = Collection(name="defaults"), str(error)
    last_good, hours = stored.get(name), collection.alerts.stale_after_hours
    stale = last_good and alerts.stale(name, live=None, last_good=last_good, now=datetime.now(UTC), after_hours=hours)
    return pages.Summary(name, collection, builds.live(database, name), recent, last_good, bool(stale), problem)


@app.exception_handler(HTTPException)
def refuse(request: Request, error: HTTPException) -> HTMLResponse:
    """Whoever follows an alert's link without a session is offered the login, which leads back here."""
    base = conf.get("api", "base_url", fallback="").rstrip("/")
    back = urlencode({"next": request.scope["raw_path"].decode()})
    sign_in = f"{base}/api/v2/auth/login?{back}" if error.status_code == 401 else None
    return HTMLResponse(pages.notice_page(error.detail, sign_in), error.status_code, HEADERS)


@app.exception_handler(GraphBuildError)
def explain(_: Request, error: GraphBuildError) -> HTMLResponse:
    return HTMLResponse(pages.notice_page(str(error)), 503, HEADERS)
