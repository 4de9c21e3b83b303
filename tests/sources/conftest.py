import pytest

from graph_build.config import Collection
from graph_build.sources.faq import read_faq


@pytest.fixture
def read(tmp_path):
    """Write the files into a folder, and read the folder."""

    def read(files, **settings):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_faq(Collection(name="test", sources=[str(tmp_path)], **settings))

    return read


@pytest.fixture
def pairs(read):
    """The title -> text of one file, none of whose rows is rejected."""

    def pairs(name, content, **settings):
        corpus = read({name: content}, **settings)
        assert corpus.rejects.rows() == []
        found = dict(corpus.records.select("title", "text").rows())
        assert len(found) == corpus.records.height
        return found

    return pairs
