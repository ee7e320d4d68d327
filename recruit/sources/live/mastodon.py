"""Mastodon: posts under hashtags, their authors' other posts, and direct posts."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from urllib.parse import parse_qs, quote, urlsplit

import requests

from muster.errors import MusterError
from recruit.sources.formats import mastodon
from recruit.sources.items import convert_items
from recruit.sources.live.api import Api, NoAnswerError, RefusedError, Wait
from recruit.sources.live.paging import Cursor, Feed, Fetched, Page, walk
from recruit.sources.records import Post, Reason, Skipped

PAGE_SIZE = 40

_HANDLE = re.compile(r"@?([\w.-]+@[\w.-]+)")
_MENTION = re.compile(r"(?<![=/A-Za-z0-9])@(?=\w)")


class MaybeSentError(MusterError):
    """The post may have gone out, so it must not be sent again unasked."""


def fetch(
    http: requests.Session,
    server: str,
    hashtags: Iterable[str],
    *,
    max_posts: int,
    wait: Wait,
    token: str = "",
    cursor: Cursor | None = None,
) -> Iterator[Page]:
    """Each page of a hashtag is followed by a page of posts from each of its new authors."""
    tags = [tag for tag in (tag.strip().lstrip("#").lower() for tag in hashtags) if tag]
    if not tags or not all(re.fullmatch(r"[^\s#/,.?]+", tag) for tag in tags):
        raise MusterError("Give one or more hashtags, each a single word.", field="hashtags")
    api = Api(http, server, wait)
    api.authorise(token)
    return walk([Feed("tag", tag) for tag in tags], partial(_page, api), max_posts, cursor)


def send_direct_post(
    http: requests.Session,
    server: str,
    token: str,
    handle: str,
    text: str,
    *,
    idempotency_key: str,
    wait: Wait,
) -> str:
    """Send `text` to `handle` (user@host) alone, and return the post's id.

    Raises MaybeSentError if the outcome is unknown. After any other MusterError, nobody received it.
    The request is repeated only after a 429, which says that it was not carried out.
    """
    if not (recipient := _HANDLE.fullmatch(handle.strip())):
        raise MusterError(f"“{handle}” is not a Mastodon address such as name@mastodon.social.")
    api = Api(http, server, wait)
    api.authorise(token)
    # Everyone mentioned receives a direct post, and with it the personal link. A word joiner prevents that.
    status = f"@{recipient[1]} " + _MENTION.sub("@\u2060", text)
    try:
        sent = api.post(
            "/api/v1/statuses",
            {"status": status, "visibility": "direct"},
            {"Idempotency-Key": idempotency_key},
        )
        key, mentions = str(sent["id"]), sent.get("mentions")
    except (NoAnswerError, RefusedError, LookupError, TypeError) as error:
        if isinstance(error, RefusedError) and error.status < 500:
            raise
        raise MaybeSentError(f"{api.host} did not confirm the post. It may have been sent.") from error
    if mentions == []:
        raise MusterError(f"{api.host} knows no account {recipient[1]}, so the post reached nobody.")
    return key


def _page(api: Api, feed: Feed) -> Fetched:
    name, is_tag = quote(feed.name, safe=""), feed.kind == "tag"
    label = f"#{feed.name}" if is_tag else f"account {feed.name}"
    path = f"/api/v1/timelines/tag/{name}" if is_tag else f"/api/v1/accounts/{name}/statuses"
    try:
        statuses, response = api.get(
            path, limit=PAGE_SIZE, max_id=feed.token, exclude_reblogs=None if is_tag else "true"
        )
    except RefusedError as error:
        if is_tag or error.status not in (403, 404, 410):
            raise
        return Fetched([Skipped(label, 1, Reason.DELETED, "The account is gone or hidden.")])
    if not isinstance(statuses, list):
        raise api.strange_reply()
    records = list(convert_items(label, enumerate(statuses, 1), mastodon.convert))
    kept = [record.id for record in records if isinstance(record, Post)] if is_tag else []
    authors = (s["account"].get("id") for s in statuses if isinstance(s, dict) and s.get("uri") in kept)
    # Only the position is taken from the link, so the token never follows it to another host.
    query = parse_qs(urlsplit(response.links.get("next", {}).get("url", "")).query)
    leads = [Feed("account", str(author)) for author in authors if author]
    return Fetched(records, query.get("max_id", [""])[0], leads)
