"""The other tests prove nothing unless the proxy's faults are real. The built-in shop is the backend here."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from example import BINARY
from oauth import Provider
from web import fetch


@pytest.fixture
def proxy(copy_of, proxy_to):
    return proxy_to(copy_of("retail").listen(BINARY, "shop", "--port", "0").url)


def status(proxy, headers=None):
    return fetch("GET", f"{proxy.url}/ledger", headers=headers).status


def reached(proxy):
    return [request.reply is not None for request in proxy.seen]


def test_a_lost_reply_has_reached_the_backend(proxy):
    proxy.lose_reply("GET /ledger", skip=1)
    assert status(proxy) == 200
    with pytest.raises(ConnectionError):
        status(proxy)
    assert status(proxy) == 200
    assert reached(proxy) == [True, True, True]


@pytest.mark.parametrize(("hold", "arrived"), [("hold_request", False), ("hold_reply", True)])
def test_what_is_held_goes_on_when_told(proxy, hold, arrived):
    with ThreadPoolExecutor() as pool, getattr(proxy, hold)("/ledger") as fault:
        reply = pool.submit(status, proxy)
        fault.wait()
        assert (reached(proxy), reply.done()) == ([arrived], False)
    assert reply.result() == 200


def test_an_outage_keeps_requests_from_the_backend_and_ends(proxy):
    with proxy.refusing(), pytest.raises(ConnectionRefusedError):
        status(proxy)
    with proxy.answer(503):
        assert status(proxy) == 503
    assert status(proxy) == 200
    assert reached(proxy) == [False, True]


def test_only_a_live_token_passes(proxy):
    provider = Provider(proxy)
    form = f"grant_type=client_credentials&client_id={provider.client_id}&client_secret="
    assert fetch("POST", provider.url, form + "wrong").status == 401
    token = fetch("POST", provider.url, form + provider.client_secret).json()["access_token"]
    signed_in = {"authorization": f"Bearer {token}"}
    assert [status(proxy), status(proxy, signed_in)] == [401, 200]
    provider.expire()
    assert status(proxy, signed_in) == 401
