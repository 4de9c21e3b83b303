import threading
import zlib

import numpy as np
import pytest

from graph_build.config.models import Embedder, Llm
from graph_build.errors import InputError, ServiceError
from graph_build.models.access import open_models
from graph_build.pipeline.model_cache import cached_models
from tests.product import faq_run, json_server


def vector(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=8)


@pytest.fixture
def server():
    """An OpenAI-compatible server's URL, and each request's key and body."""
    requests = []

    def answer(request, body):
        requests.append((request.headers["Authorization"], body))
        if request.path == "/v1/chat/completions":
            return 200, {"choices": [{"message": {"content": body["messages"][1]["content"][::-1]}}]}
        data = [{"index": index, "embedding": list(vector(text))} for index, text in enumerate(body["input"])]
        return 200, {"data": data[::-1]}

    with json_server(answer) as port:
        yield f"http://127.0.0.1:{port}/v1", requests


def test_vectors_come_in_order_at_unit_length(server, monkeypatch):
    url, requests = server
    monkeypatch.setenv("GRAPH_BUILD_EMBEDDER_KEY", "k")
    texts = [f"질문 {n}" for n in range(40)]
    vectors = open_models(Embedder(model="m", url=url, query_prefix="query: "), None).embed_queries(texts)
    expected = np.array([vector(f"query: {text}") for text in texts])
    assert np.allclose(vectors, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-6)
    assert [(key, len(body["input"])) for key, body in requests] == [("Bearer k", 32), ("Bearer k", 8)]


@pytest.mark.parametrize(
    ("status", "reply", "error"),
    [
        (401, {"error": "hunter2 is not a key"}, InputError),
        (503, {}, ServiceError),
        (200, {"data": []}, ServiceError),
        (200, {"data": [{"index": 0, "embedding": [None]}]}, ServiceError),
    ],
)
def test_a_bad_reply_is_an_error_that_says_whether_to_retry(status, reply, error):
    with json_server(lambda *_: (status, reply)) as port, pytest.raises(error) as failure:
        open_models(Embedder(model="m", url=f"http://127.0.0.1:{port}"), None).embed_queries(["대출"])
    assert "hunter2" not in str(failure.value)


def test_a_silent_llm_costs_one_timeout_and_not_one_for_each_call():
    released, calls = threading.Event(), []
    with json_server(lambda *_: (200, calls.append(1) or released.wait())) as port:
        ask = open_models(None, Llm(model="m", url=f"http://127.0.0.1:{port}", timeout=0.5)).ask
        replies = [ask("split", "대출") for _ in range(3)]
        released.set()
    assert (replies, calls) == ([None] * 3, [1])


def test_a_build_sends_only_what_the_same_model_has_not_seen(server, environment):
    url, requests = server

    def sent(texts, model="m"):
        requests.clear()
        settings = {"model": model, "url": url}
        with cached_models(faq_run(environment, embedder=settings, llm=settings), fresh=False) as (models, _):
            vectors = models.embed_passages(texts)
            assert models.ask("reverse", "대출") == "출대"
        assert np.allclose(vectors[0], vector(texts[0]) / np.linalg.norm(vector(texts[0])), atol=1e-3)
        return [body.get("input", "chat") for _, body in requests]

    assert sent(["가", "나", "가"]) == [["가", "나"], "chat"]
    assert sent(["나", "다"]) == [["다"]]
    assert sent(["나"], model="other") == [["나"], "chat"]


def test_a_local_onnx_model_puts_like_texts_together():
    embed = open_models(Embedder(model="Xenova/all-MiniLM-L6-v2"), None).embed_passages
    loan, credit, cat, _ = embed(["apply for a loan", "borrow money from a bank", "feed the cat", "word " * 5000])
    assert loan @ credit > loan @ cat + 0.2


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match="neither"):
        open_models(Embedder(model=str(tmp_path)), None).embed_queries(["대출"])
