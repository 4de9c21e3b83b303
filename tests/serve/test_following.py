import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg

from graph_build import Client
from tests.product import FAQS, build
from tests.serve.site import QUESTION, eventually, serving

FAQ = "/api/collections/faq"
NEW = ["900", "기타", "보물지도는 어디서 받나요?", "보물지도는 영업점에서 받습니다."]


@contextmanager
def database_down(postgres, environment):
    name = psycopg.conninfo.conninfo_to_dict(environment.database_url)["dbname"]
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
        yield
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def test_no_request_fails_through_an_outage_a_new_build_and_a_rollback(postgres, environment):
    seen, asking = [], True

    def ask():
        while asking:
            found = http.post(f"{FAQ}/search", json={"question": "보물지도 대출"}).raise_for_status().json()
            seen.append((found["build"], "900" in [hit["id"] for hit in found["hits"]]))

    with serving(os.environ) as http, ThreadPoolExecutor() as pool:
        build(environment, FAQS)
        eventually(lambda: [one["serving"] for one in http.get("/api/collections").json()] == [1])
        asker = pool.submit(ask)
        try:
            with database_down(postgres, environment):
                eventually(lambda: not http.get("/health").json()["database"])
                paths = (FAQ, f"{FAQ}/neighbours?name=대출", f"{FAQ}/builds/1/report", "/api/collections/other")
                assert [http.get(path).status_code for path in paths] == [200, 200, 503, 404]
                assert "graph_build_database_up 0.0" in http.get("/metrics").text
            build(environment, [*FAQS, NEW])
            eventually(lambda: asker.done() or seen[-1][0] == 2)
            assert http.get(f"{FAQ}/entity?name=보물지도").status_code == 200
            with Client() as client:
                client.rollback("faq")
            eventually(lambda: asker.done() or seen[-1][0] == 1)
            assert http.get(f"{FAQ}/entity?name=보물지도").status_code == 404
        finally:
            asking = False
        asker.result()
    assert set(seen) == {(1, False), (2, True)}


def test_a_build_that_cannot_be_loaded_leaves_the_last_one_answering_and_says_so(environment, database):
    build(environment, FAQS)
    with Client() as client:
        assert not client.search("faq", QUESTION).degraded
        number = build(environment, [*FAQS, NEW], dry_run=True).build.id
        database.execute("DELETE FROM graph_build.artefacts WHERE build = %s", [number])
        database.execute("UPDATE graph_build.collections SET live_build = %s", [number])
        client.refresh()
        found = client.search("faq", QUESTION)
        assert (found.hits[0].id, found.details["build"]) == ("15", 1)
        assert "could not be loaded" in found.degraded[0]
        database.execute("UPDATE graph_build.collections SET live_build = 1")
        eventually(lambda: not client.search("faq", QUESTION).degraded)


def test_browsing_loads_no_search_index_and_still_moves_to_a_new_build(environment):
    build(environment, FAQS)
    with Client() as client:
        assert client.entity("faq", "대출").kind == "Entity"
        build(environment, [*FAQS, NEW])
        client.refresh()
        assert client.neighbours("faq", "보물지도").edges
        assert (client.status("faq").serving, client.answers_at_once("faq")) == (2, False)
        assert NEW[3] in client.entity("faq", "900").text
        assert client.answers_at_once("faq")


def test_the_private_cluster_runs_only_while_the_server_does(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPH_BUILD_HOME", str(tmp_path))
    pid_file = tmp_path / "postgres" / "data" / "postmaster.pid"
    with serving(os.environ) as http:
        assert http.get("/api/collections").json() == []
        assert pid_file.exists()
    assert not pid_file.exists()


def test_a_client_from_before_a_fork_is_refused_rather_than_left_to_hang(environment):
    program = "import os, graph_build; client = graph_build.Client(); os.wait() if os.fork() else client.collections()"
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300)
    assert "InputError: This client was made before a fork." in finished.stderr
