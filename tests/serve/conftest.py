import html
import os

import pytest

from graph_build import Client
from tests.conftest import new_database
from tests.product import FAQS, write_faqs
from tests.serve.site import SCRIPT, TOKEN, serving, write_shop


@pytest.fixture(scope="session")
def variables(postgres, checkout, tmp_path_factory):
    """The environment of a home with a collection of each kind. Tests only read them."""
    folder = tmp_path_factory.mktemp("site")
    # Tags in a cell are dropped on reading. Escaped ones become text that looks like them.
    escaped = html.escape(SCRIPT)
    hostile = [
        SCRIPT,
        SCRIPT,
        f"<p>{escaped} 보물지도는 어디서 받나요?</p>",
        f"<p>보물지도 수령 시 {escaped} 신분증이 필요합니다. 개인형 보물창고(PTV)에 맡기세요. PTV는 무료입니다.</p>",
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPH_BUILD_HOME", str(folder / "home"))
        patch.setenv("GRAPH_BUILD_DATABASE_URL", new_database(postgres))
        patch.setenv("GRAPH_BUILD_CONFIG", os.devnull)
        with Client() as client:
            client.build("은행", write_faqs(folder / "faq.csv", [*FAQS, hostile]))
            client.build("shop", write_shop(folder / "shop.json"), kind="api")
            client.build("skills", checkout / "samples" / "skills", kind="skills")
        return dict(os.environ)


@pytest.fixture(scope="session")
def http(variables):
    with serving(variables) as client:
        yield client


@pytest.fixture(scope="session")
def locked(variables):
    with serving(variables | {"GRAPH_BUILD_TOKEN": TOKEN}) as client:
        yield client
