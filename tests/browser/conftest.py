import pytest
from playwright.sync_api import expect
from service import running
from visitors import Visitors, chromium

# Several polls long, on a busy machine.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def service():
    with running() as service:
        yield service


@pytest.fixture
def visitors(browser, service):
    visitors = Visitors(browser, service)
    yield visitors
    visitors.close()
    assert visitors.faults == []
