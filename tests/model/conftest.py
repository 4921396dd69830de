from contextlib import ExitStack

import pytest
from llama import serving
from project import Project
from relay import relaying


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("llama") / "log") as llama:
        yield llama


@pytest.fixture
def relay(llama):
    before = llama.unusable_grammars()
    with relaying(llama.url) as relay:
        yield relay
    assert [exchange.reply for exchange in relay.exchanges if exchange.status != 200] == []
    assert llama.unusable_grammars() == before


@pytest.fixture
def project(tmp_path):
    with ExitStack() as stack:
        yield Project(tmp_path, stack)
