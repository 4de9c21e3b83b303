"""One `graph-build airflow`: its scheduler, its login and the plugin's pages."""

import json
import os
import secrets
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from graph_build.config import Environment
from graph_build.orchestration.names import POSTGRES_CONNECTION, dag_id
from tests.bolt_server import free_ports
from tests.product import FAQS, exported, write_faqs
from tests.store.stored import mentions_graph, published

CONFIG = """
[collections."상담"]
sources = "faq.csv"
shards = 2
schedule = "manual"
alerts.language = "en"

[collections.broken]
schedule = "every night"
"""
AIRFLOW_CONFIG = """
[core]
auth_manager = tests.orchestration.permissions.GuardedSimpleAuthManager
simple_auth_manager_users = admin:admin,guest:viewer

[api_auth]
jwt_secret = {secret}
"""
SCRIPT = "<script>alert(1)</script>"
REPORT = f"/graph-build/{quote('상담')}/1"


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    environment: Environment

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def password(self, user):
        return json.loads((self.environment.home / "airflow" / "passwords.json").read_text())[user]

    def client(self, user=None):
        web = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        if user:
            token = web.post("/auth/token", json={"username": user, "password": self.password(user)}).json()
            web.headers["Authorization"] = f"Bearer {token['access_token']}"
        return web


@pytest.fixture(scope="module")
def server(tmp_path_factory, checkout):
    """With a private cluster, and one run that its scheduler has finished."""
    folder, [port] = tmp_path_factory.mktemp("airflow"), free_ports(1)
    home = folder / "home"
    (home / "airflow").mkdir(parents=True)
    (home / "airflow" / "airflow.cfg").write_text(AIRFLOW_CONFIG.format(secret=secrets.token_hex(64)))
    (folder / "graph-build.toml").write_text(CONFIG, encoding="utf-8")
    write_faqs(folder / "faq.csv", [*FAQS[:20], ["999", "", f"{SCRIPT} 대출이 되나요?", ""]])
    variables = os.environ | {"GRAPH_BUILD_HOME": str(home), "PYTHONPATH": str(checkout)}
    line = [sys.executable, "-m", "graph_build", "airflow", "--port", str(port)]
    with subprocess.Popen(line, cwd=folder, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("Airflow is at" in said for said in process.stderr)
            server = Server(process.pid, port, Environment(home, str(home / "work")))
            web, runs = server.client("admin"), f"/api/v2/dags/{dag_id('상담')}/dagRuns"
            wait_for(lambda: web.post(runs, json={"logical_date": None, "dag_run_id": "one"}).is_success)
            assert wait_for(lambda: {web.get(f"{runs}/one").json()["state"]} & {"success", "failed"}) == {"success"}
            yield server
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=120)
    assert process.returncode == 0
    assert not (home / "postgres" / "data" / "postmaster.pid").exists()


def wait_for(ask):
    deadline = time.monotonic() + 400
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return answer


def listening_addresses(pid):
    """Where the descendants of a process listen for TCP connections."""
    addresses = set()
    for child in psutil.Process(pid).children(recursive=True):
        # Airflow closes a task's processes to inspection by anyone but root.
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            addresses |= {tuple(each.laddr) for each in child.net_connections("tcp") if each.status == "LISTEN"}
    return addresses


def test_the_local_airflow_schedules_a_run_behind_a_login_on_loopback(server):
    assert server.client().get("/api/v2/dags").status_code == 401
    assert listening_addresses(server.pid) == {("127.0.0.1", server.port)}
    assert exported(server.environment, "상담")["nodes"].count(b'"kind":"Document"') == 20
    assert (server.environment.home / "work" / "reports" / "상담" / "1.html").exists()


def test_an_anonymous_request_learns_nothing_from_the_plugin(server):
    web = server.client()
    for path in ("/graph-build/", REPORT, "/graph-build/nothing/7"):
        answer = web.get(path)
        assert answer.status_code == 401
        assert "상담" not in answer.text
    assert web.get(REPORT, headers={"Authorization": "Bearer wrong"}).status_code == 403
    for path in ("openapi.json", "docs", "redoc"):
        assert web.get(f"/graph-build/{path}").status_code == 404


def test_a_collection_is_hidden_from_whoever_may_not_read_its_dag(server):
    guest, admin = server.client("guest"), server.client("admin")
    assert (guest.get(REPORT).status_code, admin.get(REPORT).status_code) == (403, 200)
    overview = guest.get("/graph-build/").text
    assert "broken" in overview
    assert "상담" not in overview
    assert admin.get("/graph-build/broken/1").status_code == 404  # build 1 is not this collection's


def test_a_connection_says_where_the_database_is_and_its_failure_is_explained(server, database):
    published(database, mentions_graph(2, 1), "elsewhere")
    web, info = server.client("admin"), database.info
    connection = {"connection_id": POSTGRES_CONNECTION, "conn_type": "postgres", "host": info.host, "login": info.user}
    address = f"/api/v2/connections/{POSTGRES_CONNECTION}"
    web.post("/api/v2/connections", json=connection | {"schema": info.dbname}).raise_for_status()
    try:
        assert "elsewhere" in web.get("/graph-build/").text
        web.patch(address, json=connection | {"schema": "missing", "password": "hunter2"}).raise_for_status()
        answer = web.get("/graph-build/")
        assert (answer.status_code, "does not exist" in answer.text, "hunter2" in answer.text) == (503, True, False)
    finally:
        web.delete(address).raise_for_status()


def test_an_alerts_link_leads_through_the_login_and_the_menu_leads_to_the_same_report(server, page, complaints):
    page.set_default_timeout(120_000)
    assert page.goto(server.url + REPORT).status == 401
    page.get_by_role("link", name="Sign in to Airflow").click()
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(server.password("admin"))
    page.keyboard.press("Enter")
    page.wait_for_url(server.url + REPORT)
    assert page.inner_text("h1") == "Build 1 is published and live"
    assert ["401" in complaint for complaint in complaints] == [True]
    complaints.clear()

    page.goto(server.url)
    page.get_by_role("link", name="Graphs").click()
    frame = page.frame_locator("iframe")
    frame.get_by_text("English").click()
    expect(frame.locator("section", has_text="broken")).to_contain_text("write a cron expression")
    frame.get_by_role("link", name="Build 1 is live").click()
    assert SCRIPT in frame.locator("#finding-rejected_rows").inner_text()
    assert frame.locator("script").count() == 0
    frame.get_by_role("link", name="graph-build").click()
    frame.get_by_role("heading", name="상담").wait_for()
