"""Call a network's JSON API, within its rate limit, with errors that are fit to show."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import requests

from muster.errors import MusterError
from muster.files.dates import parse_date
from muster.network.outbound import retry_after

DEFAULT_PAUSE = 60
LONGEST_PAUSE = 3 * 3600  # Mastodon counts an account's posts over three hours.
MAX_PAUSES = 10

Wait = Callable[[float], None]


class RefusedError(MusterError):
    """The server answered with an error. Its own words are left out, as they may echo a credential."""

    def __init__(self, host: str, response: requests.Response) -> None:
        self.status = response.status_code
        self.code = ""
        with suppress(ValueError, LookupError, TypeError):
            self.code = str(response.json()["error"])
        advice = {
            401: "It needs a valid login or access token.",
            403: "It does not allow this with the login or access token given.",
            404: "Check the server's address.",
            429: "Its rate limit did not lift. Try again later.",
        }.get(self.status, "Try again later." if self.status >= 500 else "")
        super().__init__(f"{host} refused the request (HTTP {self.status}). {advice}".strip())


class NoAnswerError(MusterError):
    """No usable reply came, though the request may have arrived."""


class Api:
    def __init__(self, http: requests.Session, server: str, wait: Wait) -> None:
        self._http = http
        self._wait = wait
        self.pause = 0.0  # The seconds that the last reply asked to be left before the next request.
        self._headers: dict[str, str] = {}
        self._base = _base_url(server)
        self.host = urlsplit(self._base).netloc

    def authorise(self, token: str) -> None:
        token = token.strip()
        if not re.fullmatch(r"[!-~]*", token):
            raise MusterError("The access token holds characters that no token has.", field="token")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def get(self, path: str, **query: Any) -> tuple[Any, requests.Response]:
        return self._call("GET", path, self._headers, params=query)

    def post(self, path: str, body: dict[str, str], headers: dict[str, str] | None = None) -> Any:
        # A redirect could carry the body, and a password in it, to another host.
        return self._call("POST", path, self._headers | (headers or {}), json=body, allow_redirects=False)[0]

    def _call(
        self, method: str, path: str, headers: dict[str, str], **options: Any
    ) -> tuple[Any, requests.Response]:
        for _ in range(MAX_PAUSES):
            if self.pause:
                self._wait(self.pause)
            try:
                response = self._http.request(method, self._base + path, headers=headers, **options)
            except requests.RequestException as error:
                raise NoAnswerError(
                    f"{self.host} did not answer. Check the address, or try later."
                ) from error
            self.pause = _pause(response)
            if response.status_code != 429:
                break
        if response.status_code >= 300:
            raise RefusedError(self.host, response)
        try:
            return response.json(), response
        except (ValueError, RecursionError):
            raise self.unexpected_reply() from None

    def unexpected_reply(self) -> NoAnswerError:
        return NoAnswerError(f"{self.host} did not answer as this network does. Check the address.")


def _base_url(server: str) -> str:
    match = re.fullmatch(r"(https?://)?([\w.-]+(?::\d{1,5})?)(?:/\S*)?", server.strip().lower())
    if not match:
        raise MusterError("Give the server by its name, such as mastodon.social.", field="server")
    return (match[1] or "https://") + match[2]


def _pause(response: requests.Response) -> float:
    """How long to wait before the next request. Mastodon's headers start with X-, and Bluesky's do not."""

    def header(name: str) -> str:
        return response.headers.get(f"X-RateLimit-{name}") or response.headers.get(f"RateLimit-{name}", "")

    if response.status_code != 429 and header("Remaining") != "0":
        return 0
    seconds = retry_after(response)
    with suppress(MusterError):
        if seconds is None and (reset := parse_date(header("Reset"))):
            # The server's own clock, as ours may differ.
            now = parse_date(response.headers.get("Date", "")) or datetime.now(UTC)
            seconds = (reset - now).total_seconds()
    return DEFAULT_PAUSE if seconds is None else min(max(seconds, 1), LONGEST_PAUSE)
