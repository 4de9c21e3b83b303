import io
import math
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from graph_build.errors import InputError, ServiceError
from graph_build.search import dense, lexical
from graph_build.search.lexical import Field, Postings, TokenIndex
from graph_build.search.packing import pack, unpack
from graph_build.search.pagerank import pagerank, transitions
from graph_build.search.results import Hit
from graph_build.search.scores import best, fuse
from graph_build.search.selection import cut, diversify
from graph_build.search.trace import placing

tokens = st.lists(st.sampled_from("abcdef"), max_size=6)
scores = st.lists(st.sampled_from([0, 0.1, 0.5, 2.0]), min_size=1, max_size=12).map(np.array)


@given(st.lists(st.tuples(tokens, tokens), min_size=1, max_size=6), tokens)
def test_scores_are_those_of_the_bm25f_formula(documents, query):
    fields = [(3, [title for title, _ in documents]), (1, [body for _, body in documents])]
    expected = np.zeros(len(documents))
    for token in set(query):
        holders = sum(token in title + body for title, body in documents)
        for row in range(len(documents)):
            frequency = sum(
                weight
                * texts[row].count(token)
                / (0.25 + 0.75 * len(texts[row]) / np.mean([len(t) for t in texts if t]))
                for weight, texts in fields
                if texts[row]
            )
            expected[row] += (
                math.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5)) * frequency / (frequency + 1.2)
            )
    stored = unpack({"index": pack(1, TokenIndex.build(fields).parts())}, "index", 1)
    del stored["version"]
    assert TokenIndex.of(stored).score(query) == pytest.approx(expected, abs=1e-3)


def test_counting_words_gives_the_scores_of_counting_their_features():
    random = np.random.default_rng(0)
    words, features = (sparse.csr_array(random.integers(0, 3, shape).astype(np.float32)) for shape in ((9, 5), (5, 4)))
    asked = np.arange(4), np.ones(4)
    direct = Postings.build([Field(words @ features)]).score(*asked)
    assert Postings.build([Field(words)], features=features).score(*asked) == pytest.approx(direct, abs=1e-3)


def test_too_many_postings_cost_a_question_its_commonest_features(monkeypatch):
    monkeypatch.setattr(lexical, "MAX_POSTINGS", 1)
    index = TokenIndex.build([(1, [["common"], ["common", "rare"], ["common"]])])
    assert np.flatnonzero(index.score(["common", "rare"])).tolist() == [1]


@given(scores, st.integers(1, 14))
def test_the_best_rows_are_a_stable_sort_of_the_matches_and_placings_agree(values, k):
    ranked = sorted(np.flatnonzero(values), key=lambda row: -values[row])
    assert best(values, k).tolist() == ranked[:k]
    ranks = [ranked.index(row) + 1 if row in ranked else None for row in range(len(values))]
    assert [placing(values, row).rank for row in range(len(values))] == ranks


def test_a_lone_lexical_match_keeps_its_score_in_fusion():
    assert fuse([(1, np.array([0, 0.2, 0])), (0.5, np.array([4.0, 0, 2]))]).tolist() == [0.5, 1, 0.25]


def test_pagerank_solves_its_equation_and_flows_backwards_by_kind():
    edges = pl.DataFrame({"source": [1, 2, 3], "target": [0, 0, 0], "kind": ["a", "b", "c"], "weight": [1.0] * 3})
    flows, seeds = transitions(edges, 4, {"a": 1.0, "b": 0.25}), np.array([2.0, 0, 0, 0])
    ranks = pagerank(flows, seeds, 0.3)
    assert ranks == pytest.approx(np.linalg.solve(np.eye(4) - 0.7 * flows.toarray(), 0.3 * seeds / 2), abs=1e-3)
    assert (ranks[1] / ranks[2], ranks[3]) == (pytest.approx(4), 0)


def test_packing_is_repeatable_and_refuses_newer_formats_and_pickles():
    parts = {"a": np.arange(3), "t": pl.DataFrame({"x": ["가"]}), "j": {"k": [1]}}
    assert pack(1, parts) == pack(1, parts)
    read = unpack({"i": pack(1, parts)}, "i", 2)
    assert (read["a"].tolist(), read["t"].rows(), read["j"], read["version"]) == ([0, 1, 2], [("가",)], {"k": [1]}, 1)
    with pytest.raises(InputError, match="newer release"):
        unpack({"i": pack(3, parts)}, "i", 2)
    buffer = io.BytesIO(pack(1, {}))
    with zipfile.ZipFile(buffer, "a") as archive, archive.open("a.npy", "w") as file:
        np.save(file, np.array([{}], object))
    with pytest.raises(ValueError, match="allow_pickle"):
        unpack({"i": buffer.getvalue()}, "i", 1)


def test_hnsw_is_repeatable_and_finds_what_exact_search_finds(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(600, 24)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    exact = dense.DenseIndex(dense.dense_parts(vectors))
    monkeypatch.setattr(dense, "MAX_EXACT", 100)
    stored = pack(1, dense.dense_parts(vectors))
    assert stored == pack(1, dense.dense_parts(vectors))
    parts = unpack({"i": stored}, "i", 1)
    assert "hnsw" in parts
    for vector in vectors[:20]:
        assert best(dense.DenseIndex(parts).score(vector), 5).tolist() == best(exact.score(vector), 5).tolist()


def test_a_failing_or_changed_embedder_degrades_and_says_why():
    def broken(texts):
        raise ServiceError("It is down.")

    index, degraded = dense.DenseIndex(dense.dense_parts(np.eye(3, dtype=np.float32))), []
    assert index.ask(broken, "q", degraded) is None
    assert index.ask(lambda texts: np.ones((1, 4), np.float32), "q", degraded) is None
    assert ["It is down." in degraded[0], "--full" in degraded[1]] == [True, True]


def test_selection_drops_weak_hits_and_copies():
    texts = {
        "a": "대출 이자는 매월 냅니다.",
        "copy": "대출이자는 매월 냅니다",
        "b": "카드는 앱에서 정지합니다.",
        "weak": "예금",
    }
    hits = [Hit(key, "", text, score) for (key, text), score in zip(texts.items(), (1, 0.99, 0.8, 0.3), strict=True)]
    assert [hit.id for hit in diversify(cut(hits), 3)] == ["a", "b"]
