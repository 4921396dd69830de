from contextlib import ExitStack, closing

import pytest
from example import Example
from proxy import Proxy


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def copy_of(stack, tmp_path_factory):
    """`copy_of("stripe")` is that example in a folder of its own."""
    return lambda name: Example(name, tmp_path_factory.mktemp(name), stack)


@pytest.fixture
def proxy_to(stack):
    """`proxy_to(url)` is a fault proxy before that backend."""
    return lambda backend: stack.enter_context(closing(Proxy(backend)))
