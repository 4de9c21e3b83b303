import os
import sys

import pytest

from graph_build.config import Collection
from graph_build.errors import InputError
from graph_build.sources.faq import read_faq


@pytest.fixture
def bucket(monkeypatch):
    from moto.server import ThreadedMotoServer
    from s3fs import S3FileSystem

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "ACCESS_KEY_ID": "test",
        "SECRET_ACCESS_KEY": "test",
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": os.devnull,
        "SHARED_CREDENTIALS_FILE": os.devnull,
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    filesystem = S3FileSystem(skip_instance_cache=True)
    filesystem.mkdir("help")
    yield filesystem
    filesystem.rm("help", recursive=True)  # all of moto's servers share their buckets
    server.stop()


def titles(source, **settings):
    return sorted(read_faq(Collection(name="test", sources=[source], **settings)).records["title"])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises(InputError, match=r"graph-build\[s3\]"):
        titles("s3://help/faq")


def test_a_prefix_is_read_like_a_folder_and_afresh_each_time(bucket):
    bucket.pipe_file("help/faq/대출 [1].csv", "질문,답변\n언제?,매월\n".encode("cp949"))
    bucket.pipe_file("help/faq/~$lock.xlsx", b"lock")
    bucket.pipe_file("help/faq-old/a.csv", "질문,답변\n옛?,옛\n".encode())
    assert titles("s3://help/faq") == titles("s3://help/faq/대출 [1].csv") == ["언제?"]
    bucket.pipe_file("help/faq/more/연장 방법.txt", "앱에서 합니다.".encode())
    assert titles("s3://help/faq/") == ["언제?", "연장 방법"]
    for missing in ("s3://help/nothing", "s3://no-bucket/faq"):
        with pytest.raises(InputError, match="no such file"):
            titles(missing)


@pytest.mark.parametrize(
    ("golden", "files"), [("golden.csv", ["golden.csv"]), ("beir/", ["beir/queries.jsonl", "beir/qrels/test.tsv"])]
)
def test_the_golden_set_and_the_term_files_under_a_prefix_are_not_faqs(bucket, golden, files):
    bucket.pipe_file("help/own/a.csv", "질문,답변\n언제?,매월\n".encode())
    for name in ("words.txt", *files):
        bucket.pipe_file(f"help/own/{name}", "마이너스통장\n".encode())
    settings = {"terms": {"dictionary": "s3://help/own/words.txt"}, "search": {"golden": f"s3://help/own/{golden}"}}
    assert titles("s3://help/own", **settings) == ["언제?"]
