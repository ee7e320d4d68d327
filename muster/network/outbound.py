"""All of Muster's outgoing HTTP.

Addresses come from users, so a session reaches only the public internet unless told otherwise. The
check is made as each connection opens, on the very address connected to, which covers redirects and
names that resolve differently the second time. Proxy settings and .netrc are ignored: a proxy would
resolve names out of the check's sight.
"""

import ipaddress
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, Retry
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, HTTPError, NameResolutionError

from muster.errors import MusterError
from muster.network import deadlines

CONNECT_SECONDS = 10
MAX_RESPONSE_BYTES = 32 << 20
NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddressError(MusterError):
    """The address is not on the public internet. Nothing was sent."""


def session(
    contact: str = "", *, allow_private: bool = False, retries: int = 3, timeout: float = 30
) -> "Session":
    """Return a session whose User-Agent names `contact`, the operator's e-mail address or page.

    Failed connections are retried, and so are GET and HEAD after a broken reply or a server error. A
    request of any other kind is never sent twice. A 429 is returned, for the caller to wait out with
    `retry_after`. `timeout` is for the whole of a request, with its retries, redirects and body.
    """
    retry = Retry(
        total=retries,
        other=0,
        backoff_factor=0.5,
        allowed_methods=("GET", "HEAD"),
        status_forcelist=(500, 502, 503, 504),
        respect_retry_after_header=False,  # urllib3 would sleep where no job could be cancelled.
        raise_on_status=False,
    )
    adapter = _Adapter(retry, timeout)
    # A pool passes the options that it does not know to its connections.
    adapter.poolmanager.pool_classes_by_scheme = {
        "http": partial(_Pool, allow_private=allow_private),
        "https": partial(_SecurePool, allow_private=allow_private),
    }
    http = Session(timeout)
    http.trust_env = False
    http.verify = os.environ.get("SSL_CERT_FILE") or True
    http.max_redirects = 5
    contact = " ".join(contact.encode("ascii", "ignore").decode().split())
    http.headers["User-Agent"] = f"Muster ({contact})" if contact else "Muster"
    http.mount("http://", adapter)
    http.mount("https://", adapter)
    return http


class Session(requests.Session):
    def __init__(self, timeout: float) -> None:
        super().__init__()
        self.timeout = timeout

    def request(self, *args: Any, **options: Any) -> requests.Response:
        return self._in_time(partial(super().request, *args, **options))

    def status_of(self, request: requests.Request) -> int:
        """Send a request and return its status, without following a redirect or waiting for the body."""
        send, prepared = self.get_adapter(request.url).send, self.prepare_request(request)
        with self._in_time(lambda: send(prepared, stream=True, verify=self.verify or True)) as response:
            return response.status_code

    def _in_time(self, send: Callable[[], requests.Response]) -> requests.Response:
        try:
            return deadlines.within(self.timeout, send)
        except deadlines.DeadlineError as error:
            raise (requests.ReadTimeout if error.connected else requests.ConnectTimeout)(error) from error


def retry_after(response: requests.Response) -> float | None:
    """The seconds that a response's Retry-After header asks for, if it has one."""
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in NAT64 else None
        if carried := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


class _Connection(HTTPConnection):
    def __init__(self, *args: Any, allow_private: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        self.allow_private = allow_private

    def request(self, *args: Any, **options: Any) -> None:
        if kept_open := self.sock:  # It may have been opened under an earlier request's deadline.
            deadlines.watch(lambda: kept_open)
        super().request(*args, **options)

    def _new_conn(self) -> socket.socket:
        return deadlines.watch(super()._new_conn if self.allow_private else self._connect_if_public)

    def _connect_if_public(self) -> socket.socket:
        """Resolve the host once, check every address, and connect to the first that answers."""
        name = self._dns_host
        try:
            found = socket.getaddrinfo(name, self.port, type=socket.SOCK_STREAM)
        except (socket.gaierror, UnicodeError) as error:
            raise NameResolutionError(name, self, socket.gaierror(str(error))) from error
        *preferred, last = addresses = [str(entry[4][0]) for entry in found]
        if not all(map(is_public, addresses)):
            raise PrivateAddressError(
                f"{self.host} is not on the public internet, so Muster will not call it."
            )
        try:
            for self._dns_host in preferred:
                with suppress(ConnectTimeoutError):  # Also the base class of a refused connection.
                    return super()._new_conn()
            self._dns_host = last
            return super()._new_conn()
        finally:
            self._dns_host = name  # The Host header and the certificate check need the name.


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


class _Adapter(HTTPAdapter):
    def __init__(self, retry: Retry, timeout: float) -> None:
        super().__init__(max_retries=retry)
        self.timeout = timeout

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        options["timeout"] = options.get("timeout") or (min(CONNECT_SECONDS, self.timeout), self.timeout)
        response = super().send(request, *args, **options)
        if not options.get("stream"):
            try:
                response._content = self._body(response)
            except (HTTPError, OSError) as error:
                response.close()
                raise requests.ConnectionError(error, request=request) from error
        return response

    def _body(self, response: requests.Response) -> bytes:
        body = bytearray()
        while block := response.raw.read1(1 << 16, decode_content=True):
            body += block
            if len(body) > MAX_RESPONSE_BYTES:
                raise HTTPError("The reply is too long.")
        return bytes(body)
