import psycopg
import pytest

from graph_build.config import Collection
from graph_build.errors import GraphBuildError, InputError
from graph_build.sources.faq import read_faq
from graph_build.store.cluster import private_cluster


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with private_cluster(tmp_path_factory.mktemp("home")) as url:
        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE faq (id int, 질문 text, 답변 text)")
            connection.execute("INSERT INTO faq VALUES (7, '언제?', '5% #1'), (8, '어디서?', NULL)")
        yield url


def read(source):
    return read_faq(Collection(name="test", sources=[source]))


def test_a_query_is_a_source_by_url_or_by_variable(url, monkeypatch):
    monkeypatch.setenv("FAQ_URL", url)
    for address in (url, "postgresql+env://FAQ_URL"):
        corpus = read(f"{address}#SELECT * FROM faq WHERE 질문 LIKE '%?'")
        assert corpus.records.rows() == [("7", "언제?", "5% #1", None)]
        assert corpus.rejects["reason"].to_list() == ["the answer is empty"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DELETE FROM faq RETURNING *", "read-only"),
        ("COMMIT; DELETE FROM faq", "multiple commands"),
        ("SELECT * FROM missing", "does not exist"),
        ("SELECT * FROM faq WHERE false", "no rows"),
        ("", "no query"),
    ],
)
def test_a_query_must_only_read_and_must_return_rows(url, query, message):
    with pytest.raises(InputError, match=message):
        read(f"{url}#{query}")


@pytest.mark.parametrize(
    ("source", "variable"),
    [
        ("postgresql://me:s3cret@/faq?host={folder}#SELECT 1", ""),
        ("postgresql://me:s3cret#/1@/faq?host={folder}#SELECT 1", ""),
        ("postgresql:///faq?host={folder}&password=s3cret#SELECT 1", ""),
        ("postgresql+env://FAQ_URL#SELECT 1", "postgresql://me:s3cret@/faq?host={folder}"),
        ("postgresql+env://FAQ_URL#SELECT 1", "postgresql://me:s3cret%zz@/faq?host={folder}"),
        ("postgresql+env://FAQ_URL#SELECT 1", ""),
        ("mysql://me:s3cret@/faq", ""),
    ],
)
def test_no_message_shows_a_password(tmp_path, monkeypatch, source, variable):
    monkeypatch.setenv("FAQ_URL", variable.format(folder=tmp_path))
    with pytest.raises(GraphBuildError) as raised:
        read(source.format(folder=tmp_path))
    assert "s3cret" not in str(raised.value)
    assert raised.value.exit_status == (1 if "s3cret@" in variable else 2)
