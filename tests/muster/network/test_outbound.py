import gzip
import threading
import time
from email.utils import formatdate

import pytest
import requests

from muster.network import outbound
from tests.muster.loopback import sealed_server
from tests.processes import PATIENCE

PUBLIC = "11.22.33.44"  # Only ever an answer of the stubbed resolver.


@pytest.fixture
def server(monkeypatch):
    with sealed_server(monkeypatch) as server:
        yield server


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.7.7", "169.254.7.7", "100.64.0.9"),
        *("224.0.0.9", "::1", "::", "fe80::9", "fc00::9", "fec0::9", "::ffff:127.0.0.1", "::127.0.0.1"),
        *("64:ff9b::7f00:1", "2002:7f00:1::"),
    ],
)
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_name_with_any_private_address_is_refused_before_connecting(server, scheme, address):
    server.names["site.test"] = [PUBLIC, address]
    with pytest.raises(outbound.PrivateAddressError, match=r"site\.test"):
        outbound.session().get(f"{scheme}://site.test/")
    assert server.dialled == []


def test_loopback_is_refused_unless_private_addresses_are_allowed(server):
    with pytest.raises(outbound.PrivateAddressError):
        outbound.session().get(server.url)
    assert outbound.session(allow_private=True).get(server.url).ok


def test_the_address_checked_is_the_address_called(server):
    server.names["site.test"] = iter([[PUBLIC], ["127.0.0.1"]]).__next__
    assert outbound.session().get("http://site.test/").ok
    assert server.dialled == [PUBLIC]
    assert server.requests[0].headers["Host"] == "site.test"


def test_a_redirect_to_a_private_address_is_refused(server):
    server.names["site.test"] = [PUBLIC]
    server.respond = lambda request: (302, b"", {"Location": server.url})
    with pytest.raises(outbound.PrivateAddressError):
        outbound.session().get("http://site.test/")
    assert server.dialled == [PUBLIC]


def test_a_proxy_setting_does_not_get_around_the_check(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    server.names["site.test"] = ["127.0.0.1"]
    with pytest.raises(outbound.PrivateAddressError):
        outbound.session().get("http://site.test/")


def test_an_unknown_name_is_a_connection_error(server):
    with pytest.raises(requests.ConnectionError):
        outbound.session(retries=0).get("http://unknown.test/")


def test_the_user_agent_names_the_operators_contact(server):
    outbound.session("ops@example.org\r\nX: 1", allow_private=True).get(server.url)
    assert server.requests[0].headers["User-Agent"] == "Muster (ops@example.org X: 1)"


@pytest.mark.parametrize(("method", "status", "calls"), [("GET", 503, 2), ("POST", 503, 1), ("GET", 429, 1)])
def test_only_safe_requests_are_repeated(server, method, status, calls):
    server.respond = lambda request: (status, {}, {"Retry-After": "100"})
    response = outbound.session(allow_private=True, retries=1).request(method, server.url)
    assert (response.status_code, len(server.requests)) == (status, calls)
    assert outbound.retry_after(response) == 100


def test_retry_after_may_be_a_date(server):
    server.respond = lambda request: (429, {}, {"Retry-After": formatdate(time.time() + 9000, usegmt=True)})
    seconds = outbound.retry_after(outbound.session(allow_private=True).get(server.url))
    assert 9000 - PATIENCE < seconds <= 9000


def test_a_silent_server_times_out(server):
    given_up = threading.Event()
    server.respond = lambda request: given_up.wait(PATIENCE) and None
    with pytest.raises(requests.Timeout):
        outbound.session(allow_private=True, timeout=0.05).post(server.url)
    given_up.set()


def test_a_reply_is_bounded_once_unpacked(server, monkeypatch):
    server.respond = lambda request: (200, gzip.compress(b"a" * 200_000), {"Content-Encoding": "gzip"})
    http = outbound.session(allow_private=True)
    assert http.get(server.url).text == "a" * 200_000
    monkeypatch.setattr(outbound, "MAX_RESPONSE_BYTES", 100_000)
    with pytest.raises(requests.ConnectionError, match="too long"):
        http.get(server.url)


def test_a_cut_off_reply_is_an_error(server):
    server.respond = lambda request: (200, b"abc", {"Content-Length": 10})
    with pytest.raises(requests.ConnectionError):
        outbound.session(allow_private=True).get(server.url)
