import json

from typer.testing import CliRunner

from graph_build.cli import app
from graph_build.korean.tagger import Tagger
from tests.product import FAQS, build


def test_explain_analyses_no_word_that_the_build_has(environment, monkeypatch):
    build(environment, FAQS[:20])
    read, read_alone = [], Tagger.read_alone

    def noting(tagger, words):
        read.extend(words := list(words))
        return read_alone(tagger, words)

    monkeypatch.setattr(Tagger, "read_alone", noting)
    finished = CliRunner().invoke(app, ["explain", "신용대출", "--json"], catch_exceptions=False)
    assert json.loads(finished.stdout)["entity"] == "entity:신용대출"
    assert read == ["신용대출"]
