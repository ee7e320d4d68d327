"""Mastodon: posts under hashtags, and their authors' other posts."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from urllib.parse import parse_qs, quote, urlsplit

import requests

from muster.errors import MusterError
from recruit.sources.formats import mastodon
from recruit.sources.items import convert_items
from recruit.sources.live.api import Api, RefusedError, Wait
from recruit.sources.live.paging import Cursor, Feed, FeedReply, FetchedPage, page_through
from recruit.sources.records import PostRecord, Reason, Skipped

PAGE_SIZE = 40


def fetch(
    http: requests.Session,
    server: str,
    hashtags: Iterable[str],
    *,
    max_posts: int,
    wait: Wait,
    token: str = "",
    cursor: Cursor | None = None,
) -> Iterator[FetchedPage]:
    """Each page of a hashtag is followed by a page of posts from each of its new authors."""
    tags = [tag for tag in (tag.strip().lstrip("#").lower() for tag in hashtags) if tag]
    if not tags or not all(re.fullmatch(r"[^\s#/,.?]+", tag) for tag in tags):
        raise MusterError("Give one or more hashtags, each a single word.", field="hashtags")
    api = Api(http, server, wait)
    api.authorise(token)
    pages = page_through([Feed("tag", tag) for tag in tags], partial(_page, api), max_posts, cursor)
    return pages if cursor else _unless_all_empty(pages, _closed_feeds_error(api, tags))


def _unless_all_empty(pages: Iterator[FetchedPage], error: MusterError) -> Iterator[FetchedPage]:
    """Yield the pages, or raise `error` if no hashtag has posts, which is how a closed feed looks.

    Empty pages are held back until then. With no cursor stored, trying again starts from the first hashtag.
    """
    held = []
    for page in pages:
        held.append(page)
        if not all(isinstance(each, Skipped) and each.reason == Reason.EMPTY_FEED for each in page.records):
            yield from held
            yield from pages
            return
    raise error


def _closed_feeds_error(api: Api, tags: Iterable[str]) -> MusterError:
    return MusterError(
        f"{api.host} gave no posts under {', '.join(f'#{tag}' for tag in tags)}. Its hashtag feeds may be "
        "closed, or open only to its own accounts. Check the spelling, give an access token that may read, "
        "or try another server."
    )


def _page(api: Api, feed: Feed) -> FeedReply:
    """Fetch a feed's next page. A hashtag's page also discovers the feeds of its posts' authors."""
    name, is_tag = quote(feed.name, safe=""), feed.kind == "tag"
    label = f"#{feed.name}" if is_tag else f"account {feed.name}"
    path = f"/api/v1/timelines/tag/{name}" if is_tag else f"/api/v1/accounts/{name}/statuses"
    try:
        statuses, response = api.get(
            path, limit=PAGE_SIZE, max_id=feed.position, exclude_reblogs=None if is_tag else "true"
        )
    except RefusedError as error:
        if is_tag and error.status == 422:  # This is Mastodon's answer when a feed needs a user's token.
            raise _closed_feeds_error(api, [feed.name]) from error
        if is_tag or error.status not in (403, 404, 410):
            raise
        return FeedReply([Skipped(label, 1, Reason.DELETED, "The account is gone or hidden.")])
    if not isinstance(statuses, list):
        raise api.unexpected_reply()
    if is_tag and not statuses and not feed.position:
        return FeedReply([Skipped(label, 1, Reason.EMPTY_FEED, f"The server gave no posts under {label}.")])
    records = list(convert_items(label, enumerate(statuses, 1), mastodon.convert))
    kept = [record.id for record in records if isinstance(record, PostRecord)] if is_tag else []
    authors = (s["account"].get("id") for s in statuses if isinstance(s, dict) and s.get("uri") in kept)
    # Only the position is taken from the link, so the access token never follows it to another host.
    query = parse_qs(urlsplit(response.links.get("next", {}).get("url", "")).query)
    discovered = [Feed("account", str(author)) for author in authors if author]
    return FeedReply(records, query.get("max_id", [""])[0], discovered)
