"""A recording of Bluesky's Jetstream. It reports deletions after the posts, so it is read twice."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from recruit.sources.formats.bluesky import SOURCE, labels_of
from recruit.sources.items import Converted, Json, Skip, dated_post, opts_out
from recruit.sources.records import AuthorDetails, Reason

POST, PROFILE = "app.bsky.feed.post", "app.bsky.actor.profile"


def recognises(item: Json) -> bool:
    return {"did", "time_us", "kind"} <= item.keys()


def converter(events: Iterable[Json | Skip]) -> Callable[[Json], Iterator[Converted]]:
    deleted = set(_deleted(event for event in events if isinstance(event, dict)))

    def convert(event: Json) -> Iterator[Converted]:
        did, commit = event["did"], event.get("commit") or {}
        collection, record = commit.get("collection"), commit.get("record")
        if collection == PROFILE and record and _opts_out(record):
            yield AuthorDetails(SOURCE, did, opted_out=True)
        if collection != POST or not record:
            yield Skip(Reason.REPOST if collection == "app.bsky.feed.repost" else Reason.NOT_A_POST)
        elif did in deleted or _uri(event) in deleted:
            yield Skip(Reason.DELETED)
        else:
            yield dated_post(SOURCE, did, _uri(event), record["text"], event["time_us"])

    return convert


def _deleted(events: Iterable[Json]) -> Iterator[str]:
    """The URIs of posts, and the DIDs of accounts, that are gone."""
    for event in events:
        with suppress(LookupError, TypeError):
            if event["kind"] == "account" and not event["account"]["active"]:
                yield event["did"]
            elif event["commit"]["operation"] == "delete" and event["commit"]["collection"] == POST:
                yield _uri(event)


def _opts_out(profile: Json) -> bool:
    labels = labels_of({"labels": (profile.get("labels") or {}).get("values")})
    return "!no-unauthenticated" in labels or opts_out(profile.get("description"))


def _uri(event: Json) -> str:
    return f"at://{event['did']}/{POST}/{event['commit']['rkey']}"
