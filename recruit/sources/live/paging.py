"""Page through several feeds in turn, so that a bound on posts is shared out among them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from recruit.sources.records import PostRecord, Record

# A feed of nothing but reposts, or a server that pages in a circle, must end some time.
MAX_PAGES_WITHOUT_POSTS = 20

Cursor = dict[str, Any]


class FetchedPage(NamedTuple):
    records: list[Record]
    cursor: Cursor
    posts: int


class Feed(NamedTuple):
    kind: str
    name: str
    position: str | None = None  # The network's marker for the page to fetch, or None for the first.
    pages_without_posts: int = 0


class FeedReply(NamedTuple):
    records: list[Record]
    next_position: str | None = None
    discovered: Sequence[Feed] = ()


def page_through(
    feeds: Sequence[Feed], fetch: Callable[[Feed], FeedReply], max_posts: int, cursor: Cursor | None
) -> Iterator[FetchedPage]:
    """Yield a page from each feed in turn, with the cursor from which to resume after that page."""
    cursor = cursor or {"queue": list(dict.fromkeys(feeds)), "followed": [], "posts": 0}
    queue = deque(Feed(*feed) for feed in cursor["queue"])
    followed, posts = dict.fromkeys(cursor["followed"]), cursor["posts"]
    while queue and posts < max_posts:
        feed = queue.popleft()
        fetched, records, before = fetch(feed), list[Record](), posts
        for record in fetched.records:
            if not isinstance(record, PostRecord) or posts < max_posts:
                records.append(record)
                posts += isinstance(record, PostRecord)
        for other in fetched.discovered:
            if other.name not in followed:
                followed[other.name] = None
                queue.append(other)
        empty_pages = 0 if posts > before else feed.pages_without_posts + 1
        has_more = fetched.next_position and fetched.next_position != feed.position
        if has_more and empty_pages < MAX_PAGES_WITHOUT_POSTS:
            queue.append(feed._replace(position=fetched.next_position, pages_without_posts=empty_pages))
        cursor = {"queue": list(map(list, queue)), "followed": list(followed), "posts": posts}
        yield FetchedPage(records, cursor, posts)
