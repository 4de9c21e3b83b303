import zlib

import numpy as np
import polars as pl
import pytest

from graph_build.faq.kind import KIND
from graph_build.faq.ranking import calibration
from graph_build.kind import Models
from graph_build.search.golden import GOLDEN, GOLDEN_TABLE
from tests.product import FAQS


def vectors(keys):
    rows = np.array([np.random.default_rng(zlib.crc32(key.encode())).normal(size=64) for key in keys], np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def rebuilt(sample, models, golden=None):
    tables = {**sample.tables, GOLDEN_TABLE: pl.DataFrame(golden, GOLDEN, orient="row")} if golden else sample.tables
    graph = KIND.assemble(tables, sample.analysis, sample.collection, models)
    weights = {row["signal"]: row for row in graph.findings["search_weights"].to_dicts()}
    return weights, KIND.open_ranker(graph.artefacts, sample.collection, models)


def test_an_embedder_that_knows_nothing_gets_no_weight_and_is_never_asked(sample, ranker):
    asked = []
    weights, noisy = rebuilt(sample, Models(vectors, lambda texts: asked.append(texts) or vectors(texts)))
    assert (weights["dense"]["weight"], weights["dense"]["measured_on"]) == (0, "probes")
    asked.clear()
    assert noisy.search("대출 이자", 10).hits == ranker.search("대출 이자", 10).hits
    assert not asked


def test_an_embedder_that_helps_on_golden_questions_earns_weight(sample):
    documents = sample.tables["documents"].head(30)
    meanings = {f"zz{chr(97 + at % 26) * (2 + at // 26)} 대출": title for at, title in enumerate(documents["title"])}
    models = Models(
        lambda texts: vectors(text.split("\n")[0] for text in texts), lambda texts: vectors(map(meanings.get, texts))
    )
    weights, ranker = rebuilt(sample, models, [(q, key, "") for q, key in zip(meanings, documents["id"], strict=True)])
    assert (weights["dense"]["measured_on"], weights["dense"]["questions"]) == ("golden questions", 30)
    assert weights["dense"]["weight"] > 0.1
    found = [ranker.search(question, 1).hits[0].id for question in meanings]
    assert (documents["id"] == pl.Series(found)).mean() >= 0.9


def test_entities_get_no_weight_where_golden_questions_need_none(sample):
    weights, _ = rebuilt(sample, Models(), [(title, key, "") for key, title, *_ in sample.tables["documents"].rows()])
    assert (weights["entities"]["weight"], weights["entities"]["gain"]) == (0, 0)


@pytest.mark.parametrize("titled", [True, False])
def test_nothing_of_a_probe_is_left_in_what_it_searches(build, monkeypatch, titled):
    made, make = [], calibration.make_probes
    monkeypatch.setattr(calibration, "make_probes", lambda *given: made.append(make(*given)) or made[0])
    # Each probe has a name that occurs nowhere else.
    names = [f"X{first}{second}" for first in "ABCDEF" for second in "GHIJKL"]
    filler = "\n".join
    rows = [
        (f"{name} 신청은 어떻게 하나요?", row[3])
        if titled
        else (
            "",
            filler(
                [
                    f"{name[1]}동 {at}층 안내 창구는 아침에 엽니다.",
                    f"{name} 신청은 거기서 합니다.",
                    f"{at}번 서류를 꼭 가지고 오셔야 합니다.",
                ]
            ),
        )
        for at, (name, row) in enumerate(zip(names, FAQS, strict=False))
    ]
    build(rows)
    (probes,) = made
    assert len(probes.questions) >= 20
    for text, words, row in probes.questions:
        query = calibration.make_query(words[:1], probes.passages.lexicon, {})
        assert text.split()[0] in names
        assert words[0].text not in probes.texts[row]
        assert not probes.passages.score(query).any()
        assert len(linked := probes.graph.link(query.names)) == 1
        assert not probes.graph.mentions.score(linked, np.ones(1)).any()
