"""Bluesky's feeds and search results. A feed's reply parents and quoted posts are only context."""

from collections.abc import Iterator

from recruit.sources.items import Converted, Json, Skip, dated_post, opts_out
from recruit.sources.records import AuthorDetails, PostRecord, Reason

SOURCE = "bluesky"
REMOVED = {"!takedown", "!suspend", "!hide"}


def recognises(item: Json) -> bool:
    post = item.get("post", item)
    return isinstance(post, dict) and "record" in post and str(post.get("uri")).startswith("at://")


def convert(item: Json) -> Iterator[Converted]:
    post = item.get("post", item)
    author = post["author"]
    labels = labels_of(author) | labels_of(post)
    if (item.get("reason") or {}).get("$type", "").endswith("#reasonRepost"):
        yield Skip(Reason.REPOST)
    elif labels & REMOVED:
        yield Skip(Reason.DELETED)
    elif "bot" in labels:
        yield Skip(Reason.BOT)
    else:
        yield (person := profile(author))
        if person.opted_out or "!no-unauthenticated" in labels:
            yield Skip(Reason.OPTED_OUT)
        else:
            yield _post(post, person.author)


def _post(post: Json, author: str) -> PostRecord:
    """Use the date that the poster's client declared, unless it is later than the server saw the post."""
    text, dates = post["record"]["text"], (post["record"].get("createdAt"), post.get("indexedAt"))
    declared, indexed = (dated_post(SOURCE, author, post["uri"], text, date) for date in dates)
    if indexed.created_at and (not declared.created_at or declared.created_at > indexed.created_at):
        return indexed
    return declared


def profile(author: Json) -> AuthorDetails:
    did = author["did"]
    opted_out = "!no-unauthenticated" in labels_of(author) or opts_out(author.get("description"))
    link = f"https://bsky.app/profile/{did}"
    name, handle = author.get("displayName", ""), author.get("handle", "")
    return AuthorDetails(SOURCE, did, name, handle, link, "", opted_out)


def labels_of(subject: Json) -> set[str]:
    return {label["val"] for label in subject.get("labels") or () if not label.get("neg")}
