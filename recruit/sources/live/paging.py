"""Page through several feeds in turn, so that a bound on posts is shared out among them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from recruit.sources.records import PostRecord, Record

# A feed of nothing but reposts, or a server that pages in a circle, must end some time.
MAX_BARREN_PAGES = 20

Cursor = dict[str, Any]


class Page(NamedTuple):
    records: list[Record]
    cursor: Cursor
    posts: int


class Feed(NamedTuple):
    kind: str
    name: str
    token: str | None = None
    barren_pages: int = 0


class Fetched(NamedTuple):
    records: list[Record]
    next_token: str | None = None
    leads: Sequence[Feed] = ()


def walk(
    feeds: Sequence[Feed], fetch: Callable[[Feed], Fetched], max_posts: int, cursor: Cursor | None
) -> Iterator[Page]:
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
        for lead in fetched.leads:
            if lead.name not in followed:
                followed[lead.name] = None
                queue.append(lead)
        barren = 0 if posts > before else feed.barren_pages + 1
        if fetched.next_token and fetched.next_token != feed.token and barren < MAX_BARREN_PAGES:
            queue.append(feed._replace(token=fetched.next_token, barren_pages=barren))
        cursor = {"queue": list(map(list, queue)), "followed": list(followed), "posts": posts}
        yield Page(records, cursor, posts)
