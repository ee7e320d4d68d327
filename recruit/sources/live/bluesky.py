"""Bluesky: the posts of named accounts, and search."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import requests

from muster.errors import MusterError
from recruit.sources.formats import bluesky
from recruit.sources.items import Json, convert_items
from recruit.sources.live.api import Api, RefusedError, Wait
from recruit.sources.live.paging import Cursor, Feed, FeedReply, FetchedPage, page_through
from recruit.sources.records import Reason, Skipped

PUBLIC_SERVER = "public.api.bsky.app"
LOGIN_SERVER = "bsky.social"
PAGE_SIZE = 100
PROFILES_PER_CALL = 25


@dataclass(frozen=True)
class Login:
    handle: str
    app_password: str = field(repr=False)


def fetch(
    http: requests.Session,
    *,
    accounts: Iterable[str] = (),
    query: str = "",
    max_posts: int,
    wait: Wait,
    login: Login | None = None,
    server: str = "",
    cursor: Cursor | None = None,
) -> Iterator[FetchedPage]:
    """`accounts` are handles, DIDs or profile links. `server` defaults to Bluesky's own."""
    feeds = [Feed("account", name) for name in map(_actor, accounts) if name]
    if query.strip():
        if login is None:
            raise MusterError("Searching Bluesky needs a handle and an app password.", field="login")
        feeds.append(Feed("search", query.strip()))
    if not feeds:
        raise MusterError("Give one or more accounts, or something to search for.", field="accounts")
    api = Api(http, server or (LOGIN_SERVER if login else PUBLIC_SERVER), wait)
    return page_through(feeds, _Client(api, login).page, max_posts, cursor)


def _actor(name: str) -> str:
    name = name.strip().rpartition("/profile/")[2].partition("/")[0].lstrip("@")
    return name if not name or "." in name or ":" in name else f"{name}.bsky.social"


class _Client:
    def __init__(self, api: Api, login: Login | None) -> None:
        self._api = api
        self._login = login
        self._signed_in = False
        self._bios: dict[str, str] = {}

    def page(self, feed: Feed) -> FeedReply:
        try:
            return self._search(feed) if feed.kind == "search" else self._account(feed)
        except (LookupError, TypeError, AttributeError):
            raise self._api.unexpected_reply() from None

    def _search(self, feed: Feed) -> FeedReply:
        reply = self._get("feed.searchPosts", q=feed.name, limit=PAGE_SIZE, cursor=feed.position)
        return self._convert(feed, reply["posts"], [post.get("author") for post in reply["posts"]], reply)

    def _account(self, feed: Feed) -> FeedReply:
        try:
            if feed.position is None:
                account = self._get("actor.getProfile", actor=feed.name)
                self._bios[account["did"]] = account.get("description", "")
                if (person := bluesky.profile(account)).opted_out:
                    records = convert_items(feed.name, [(1, person)], lambda profile: [profile])
                    return FeedReply([*records, Skipped(feed.name, 1, Reason.OPTED_OUT)])
            reply = self._get("feed.getAuthorFeed", actor=feed.name, limit=PAGE_SIZE, cursor=feed.position)
        except RefusedError as error:
            if error.status != 400 or error.code.endswith("Token"):
                raise
            detail = "The account is unknown, gone or hidden."
            return FeedReply([Skipped(feed.name, 1, Reason.DELETED, detail)])
        # An item with a "reason" is a repost, whose author's bio is not needed.
        authors = [item.get("post", {}).get("author") for item in reply["feed"] if not item.get("reason")]
        return self._convert(feed, reply["feed"], authors, reply)

    def _convert(self, feed: Feed, items: list[Json], authors: list[Json | None], reply: Json) -> FeedReply:
        self._add_bios([author for author in authors if author and "did" in author])
        records = convert_items(feed.name, enumerate(items, 1), bluesky.convert)
        return FeedReply(list(records), reply.get("cursor"))

    def _add_bios(self, authors: list[Json]) -> None:
        """Add each author's bio, which posts come without, and in which some people opt out."""
        unknown = sorted({author["did"] for author in authors} - self._bios.keys())
        for start in range(0, len(unknown), PROFILES_PER_CALL):
            reply = self._get("actor.getProfiles", actors=unknown[start : start + PROFILES_PER_CALL])
            self._bios |= {account["did"]: account.get("description", "") for account in reply["profiles"]}
        for author in authors:
            author["description"] = self._bios.setdefault(author["did"], "")

    def _get(self, method: str, **query: Any) -> Any:
        path = f"/xrpc/app.bsky.{method}"
        if self._login and not self._signed_in:
            self._sign_in(self._login)
        try:
            return self._api.get(path, **query)[0]
        except RefusedError as error:
            if not self._login or error.code != "ExpiredToken":
                raise
            self._sign_in(self._login)
            return self._api.get(path, **query)[0]

    def _sign_in(self, login: Login) -> None:
        self._api.authorise("")
        body = {"identifier": login.handle.strip().lstrip("@"), "password": login.app_password.strip()}
        try:
            self._api.authorise(self._api.post("/xrpc/com.atproto.server.createSession", body)["accessJwt"])
        except RefusedError as error:
            if error.status in (400, 401):
                raise MusterError(
                    "Bluesky did not accept that handle and app password.", field="login"
                ) from None
            raise
        self._signed_in = True
