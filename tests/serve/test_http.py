import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from graph_build.serve import shapes
from tests.product import command
from tests.serve.site import BEFORE_REFUND, QUESTION, REFUND, TOKEN

BANK, SHOP, SKILLS = (f"/api/collections/{name}" for name in ("은행", "shop", "skills"))
JSON = {"Content-Type": "application/json"}


def answer(response):
    assert response.status_code == 200, response.text
    return response.json()


def test_search_gives_what_the_command_gives(http, variables):
    found = answer(http.post(f"{BANK}/search", json={"question": QUESTION, "k": 4, "explain": True}))
    printed = command("search", "은행", QUESTION, "-k", 4, "--explain", "--json", env=variables).stdout
    assert found == json.loads(printed) | {"build": 1}
    assert shapes.Result(**found).hits[0].id == "15"


def test_evidence_is_ready_for_a_prompt(http):
    found = shapes.Evidence(**answer(http.post(f"{BANK}/evidence", json={"question": QUESTION})))
    assert found.text.startswith("[15] 전세자금대출에 집주인 동의가 필요한가요?\n집주인의 동의서는")


def test_a_decomposed_collection_name_is_the_same_collection(http):
    assert answer(http.get(unicodedata.normalize("NFD", BANK)))["collection"] == "은행"


def test_an_entity_is_found_by_its_alias_and_leads_to_its_sentences(http):
    entity = answer(http.get(f"{BANK}/entity", params={"name": "ptv"}))
    assert {entity["label"], *entity["properties"]["aliases"]} == {"개인형 보물창고", "PTV"}
    around = answer(http.get(f"{BANK}/neighbours", params={"name": "주택담보 대출", "kind": "IS_A"}))
    [edge] = around["edges"]
    assert (edge["source"], edge["target"]) == ("entity:주택담보대출", "entity:대출")
    [quotation] = answer(http.get(f"{BANK}/sentences", params={end: edge[end] for end in ("source", "target")}))
    assert quotation["sentence"] in answer(http.get(f"{BANK}/entity", params={"name": quotation["document"]}))["text"]


def test_topics_come_largest_first(http):
    sizes = [topic["properties"]["entities"] for topic in answer(http.get(f"{BANK}/topics"))]
    assert len(sizes) > 1
    assert sizes == sorted(sizes, reverse=True)


def test_prerequisites_come_in_callable_order(http):
    assert answer(http.get(f"{SHOP}/prerequisites", params={"name": REFUND})) == {"prerequisites": BEFORE_REFUND}


def test_a_bundle_keeps_to_its_budget(http):
    large, small = (
        answer(http.post(f"{SKILLS}/bundle", json={"question": "draw a revenue chart", "budget": budget}))
        for budget in (2000, 150)
    )
    assert large["text"].index("## clean-orders") < large["text"].index("## revenue-chart")
    assert small["tokens"] <= 150 < large["tokens"]


def test_feedback_is_stored(http, variables):
    assert http.post(f"{SHOP}/feedback", json={"used": BEFORE_REFUND, "worked": False}).status_code == 204
    query = "SELECT used[1] || '/' || worked FROM graph_build.feedback WHERE collection = 'shop'"
    assert "GET /customers/false" in command("sql", query, env=variables).stdout


def test_status_and_metrics_tell_of_freshness_and_checks(http):
    status = answer(http.get(BANK))
    assert (status["build"], status["serving"], status["builds"][0]["build"]) == (1, 1, 1)
    http.get("/no/such/path")
    samples = [one for family in text_string_to_metric_families(http.get("/metrics").text) for one in family.samples]

    def values(name, label):
        own = (one for one in samples if one.name == f"graph_build_{name}")
        return {one.labels[label]: one.value for one in own if one.labels.get("collection", "은행") == "은행"}

    assert values("check_passed", "check") == {one["name"]: one["passed"] for one in status["builds"][0]["checks"]}
    assert values("items", "kind")["documents"] == 149
    last_good = shapes.Collection(**status).last_good_at
    assert values("last_good_run_timestamp_seconds", "collection") == {"은행": pytest.approx(last_good.timestamp())}
    assert {"status", "other"} <= set(values("request_seconds_count", "route"))
    assert "such" not in http.get("/metrics").text


def test_openapi_describes_every_operation_and_no_page_needs_a_cdn(http):
    paths = answer(http.get("/openapi.json"))["paths"]
    described = {operation["operationId"] for path in paths.values() for operation in path.values()}
    wanted = "search evidence entity neighbours prerequisites bundle feedback status health metrics"
    assert described >= set(wanted.split())
    assert [http.get(path).status_code for path in ("/docs", "/redoc")] == [404, 404]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        (f"{BANK}/search", {"question": " "}, 400, "is empty"),
        (f"{BANK}/search", {"question": "가" * 20_001}, 400, "Shorten it to 20,000"),
        (f"{BANK}/search", {"question": "대출", "k": 1001}, 400, "1 to 1,000"),
        (f"{BANK}/search", {"question": "대출", "top_k": 5}, 400, "top_k"),
        (f"{BANK}/search", {"question": "가" * 100_000}, 413, "262,144 bytes"),
        (f"{BANK}/bundle", {"question": "대출"}, 400, "of kind skills"),
        (f"{SKILLS}/bundle", {"question": "a" * 20_001}, 400, "Shorten it"),
        (f"{SHOP}/feedback", {"used": [REFUND, "GET /customer"], "worked": True}, 400, "Did you mean"),
        (f"{SHOP}/feedback", {"used": BEFORE_REFUND}, 400, "worked"),
        ("/api/collections/none/search", {"question": "대출"}, 404, "The collections are: shop, skills, 은행"),
        ("/api/collections/%00/feedback", {"used": [], "worked": True}, 404, "no collection"),
        (f"{BANK}/entity?name=보물", None, 404, "보물지도"),
        (f"{BANK}/neighbours?name=대출&limit=0", None, 400, "1 to 1,000"),
        (f"{BANK}/neighbours?name=대출&kind=LIKES", None, 400, "The kinds are"),
        (f"{BANK}/prerequisites?name=대출", None, 400, "of kind api or skills"),
        (f"{SHOP}/prerequisites?name=refund", None, 404, REFUND),
        (f"{BANK}/builds/2/report", None, 404, "has no build 2"),
        (f"{BANK}/builds/{10**30}/report", None, 404, "has no build"),
        (f"{BANK}/search", None, 405, "/openapi.json"),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_a_refusal_names_its_cause(http, path, body, status, cause):
    response = http.post(path, json=body) if body else http.get(path)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_the_longest_question_fits_however_it_is_escaped(http):
    assert answer(http.post(f"{BANK}/search", content=json.dumps({"question": "😀" * 20_000}), headers=JSON))["build"]


def test_a_body_without_a_length_is_held_to_the_limit(http):
    assert http.post(f"{BANK}/search", content=iter([b" " * 100_000] * 3), headers=JSON).status_code == 413


@pytest.mark.parametrize("body", [b"", b"{", b"[" * 100_000, '{"question": "대출"}'.encode("cp949")], ids=len)
def test_a_broken_body_is_refused(http, body):
    response = http.post(f"{BANK}/search", content=body, headers=JSON)
    assert (response.status_code, list(response.json())) == (400, ["error"])


@given(st.text(st.characters() | st.sampled_from("대출 \x00\ud800[(\\"), max_size=20))
def test_no_text_makes_the_server_fail(http, text):
    name = text.encode(errors="ignore").decode()
    responses = [
        *(http.post(f"{at}/search", content=json.dumps({"question": text}), headers=JSON) for at in (BANK, SHOP)),
        http.post(f"{SKILLS}/bundle", content=json.dumps({"question": text}), headers=JSON),
        http.get(f"{BANK}/find", params={"text": name, "kind": name}),
        http.get(f"{BANK}/neighbours", params={"name": name}),
    ]
    assert {response.status_code for response in responses} <= {200, 400, 404}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_only_programs_and_its_own_pages_may_post(http, headers, status):
    response = http.post(f"{BANK}/search", json={"question": "대출"}, headers=headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_a_token_guards_everything_that_tells_of_a_collection(locked):
    for path in (BANK, "/api/collections", "/metrics", "/openapi.json", f"{BANK}/builds/1/report"):
        given = [{}, {"Authorization": f"Bearer {TOKEN}x"}, {"Authorization": f"Bearer {TOKEN}", "Host": "faq.example"}]
        assert [locked.get(path, headers=headers).status_code for headers in given] == [401, 401, 200]
    assert answer(locked.get("/health")) == {"database": True}
    assert locked.get("/explorer/%2e%2e/guard.py").status_code == 404


@pytest.mark.parametrize(("token", "cause"), [("", "needs a token"), ("secret1", "16 or more")])
def test_an_address_beyond_loopback_needs_a_good_token(variables, token, cause):
    finished = command("serve", "--host", "0.0.0.0", "--port", 0, env=variables | {"GRAPH_BUILD_TOKEN": token})
    assert finished.returncode == 2
    assert cause in finished.stderr
    assert "secret1" not in finished.stderr


def test_a_port_in_use_is_named(http, variables):
    finished = command("serve", "--port", http.base_url.port, env=variables)
    assert finished.returncode == 1
    assert f"port {http.base_url.port}: Address already in use" in finished.stderr
