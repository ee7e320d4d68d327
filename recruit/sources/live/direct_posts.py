"""Mastodon's direct posts: their text, their length as a server counts it, and sending one."""

import re
import ssl
from contextlib import suppress
from typing import NoReturn

import regex
import requests
from urllib3.exceptions import ConnectTimeoutError

from muster.errors import MusterError
from recruit.sources.live.api import Api, NoAnswerError, RefusedError

USUAL_LIMIT = 500
LINK_LENGTH = 23

_HANDLE = re.compile(r"@?[\w.-]+@[\w.-]+")
_MENTION = re.compile(r"(?<![=/A-Za-z0-9])@(?=\w)")
_RECIPIENTS_SERVER = re.compile(r"^(@[\w.-]+)@[\w.-]+")
# A link needs a scheme and a top-level domain, which an IP address lacks. It ends before punctuation.
_LINK = re.compile(
    r"""(?<![A-Za-z0-9@$\#])https?://
    (?:[\w-]+\.)+(?:xn--[a-z0-9-]+|[^\W\d_]{2,})(?![\w@+-])(?::\d+)?
    (?:[/?](?:[^\s<>()]|\([^\s<>()]+\))*(?<![?!*"';:,.$%\[\]~|@]))?""",
    re.IGNORECASE | re.VERBOSE,
)


class MaybeSentError(MusterError):
    """The post may have gone out, so it must not be sent again unasked."""


class UndeliverableError(MusterError):
    """This post reached nobody, though others may."""


class RateLimitedError(MusterError):
    """The server did not carry out the request, and asks for a pause."""

    def __init__(self, seconds: float) -> None:
        super().__init__("The server’s rate limit has been reached.")
        self.seconds = seconds


def addressed(handle: str, text: str) -> str:
    """The post that sends `text` to `handle` alone."""
    # Everyone mentioned receives a direct post, and with it the personal link. A word joiner prevents that.
    return f"@{handle.strip().removeprefix('@')} " + _MENTION.sub("@\u2060", text)


def length(post: str) -> int:
    """Count as Mastodon does: by graphemes, with 23 for a link and none for the recipient's server."""
    countable = _LINK.sub("x" * LINK_LENGTH, _RECIPIENTS_SERVER.sub(r"\1", post))
    return len(regex.findall(r"\X", countable))


def _do_not_wait(seconds: float) -> NoReturn:
    raise RateLimitedError(seconds)


class Account:
    """A requester's account. It never waits to repeat a request, since by then the post may be unwanted."""

    def __init__(self, http: requests.Session, server: str, token: str) -> None:
        self._api = Api(http, server, _do_not_wait)
        self._api.authorise(token)
        self.host = self._api.host

    def length_limit(self) -> int | None:
        """The longest post that the server takes, if it says."""
        for path in ("/api/v2/instance", "/api/v1/instance"):
            # Servers before Mastodon 4 lack the first path. `max_toot_chars` is Pleroma's and older forks'.
            with suppress(RefusedError, AttributeError, LookupError, TypeError):
                try:
                    about, _ = self._api.get(path)
                except (NoAnswerError, RateLimitedError):
                    return None
                limit = about.get("max_toot_chars") or about["configuration"]["statuses"]["max_characters"]
                if isinstance(limit, int) and limit > 0:
                    return limit
        return None

    def send(self, handle: str, text: str, *, idempotency_key: str) -> float:
        """Send `text` to `handle` (user@host), and return the seconds to leave before the next post.

        Raises MaybeSentError if the outcome is unknown. After any other MusterError, nobody received it.
        No error names the recipient, because errors are kept after an erasure.
        """
        if not _HANDLE.fullmatch(handle.strip()):
            raise UndeliverableError("Their handle is not a Mastodon address such as name@mastodon.social.")
        unconfirmed = MaybeSentError(f"{self.host} did not confirm the post. It may have been sent.")
        post = {"status": addressed(handle, text), "visibility": "direct"}
        try:
            sent = self._api.post("/api/v1/statuses", post, {"Idempotency-Key": idempotency_key})
        except RefusedError as error:
            if error.status >= 500:
                raise unconfirmed from error
            if error.status == 422:
                raise UndeliverableError(f"{self.host} rejected the post (HTTP 422).") from error
            raise
        except NoAnswerError as error:
            if _never_connected(error):
                raise
            raise unconfirmed from error
        if not isinstance(sent, dict) or "id" not in sent:
            raise unconfirmed
        if sent.get("mentions") == []:
            raise UndeliverableError(f"{self.host} does not know their account, so the post reached nobody.")
        return self._api.pause


def _never_connected(error: BaseException | None) -> bool:
    # urllib3's ConnectTimeoutError is also the base class of a refused connection and an unknown name.
    while error is not None:
        if isinstance(error, requests.ConnectTimeout | ConnectTimeoutError | ssl.SSLCertVerificationError):
            return True
        error = error.__cause__ or error.__context__
    return False
