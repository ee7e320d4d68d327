"""Discourse's JSON for a topic, or for a forum's latest posts."""

from collections.abc import Iterator

from recruit.sources.items import Converted, Json, Skip, dated_post, identifier
from recruit.sources.markup import html_to_text
from recruit.sources.records import AuthorDetails, Reason

REGULAR, WHISPER = 1, 4


def recognises(item: Json) -> bool:
    return "cooked" in item and "post_number" in item


def shows_audience(post: Json) -> bool:
    """Whether the post has its topic's archetype, or a category, which only public topics have."""
    return bool(post.get("topic_archetype") or post.get("category_id"))


def topic_posts(topic: Json) -> list[Json]:
    about = {"topic_title": topic.get("title"), "topic_archetype": topic.get("archetype")}
    return [about | post for post in topic["post_stream"]["posts"]]


def convert(post: Json, site: str) -> Iterator[Converted]:
    kind = int(post.get("post_type", REGULAR))
    if kind == WHISPER or post.get("topic_archetype") == "private_message":
        yield Skip(Reason.PRIVATE)
    elif post.get("deleted_at") or post.get("user_deleted") or post.get("hidden") or not post["username"]:
        yield Skip(Reason.DELETED)
    elif int(post["user_id"]) < 0:
        yield Skip(Reason.BOT)
    elif kind != REGULAR:
        yield Skip(Reason.NOT_A_POST)
    else:
        # The file does not name its forum, and every forum counts from 1: numbers alone would collide.
        source = f"discourse:{site}".rstrip(":")
        author = f"{post['username'].strip().lower()}#{int(post['user_id'])}"
        title = post.get("topic_title") if int(post["post_number"]) == 1 else None
        text = f"{title or ''}\n{html_to_text(post['cooked'])}"
        yield AuthorDetails(source, author, post.get("name") or "", post["username"])
        yield dated_post(source, author, f"{author}/{identifier(post['id'])}", text, post.get("created_at"))
