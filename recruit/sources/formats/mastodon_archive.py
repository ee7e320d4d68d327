"""The archive that Mastodon gives an account's owner: outbox.json, and actor.json if it is there."""

from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import urlsplit

from muster.errors import MusterError
from muster.files.streams import File
from recruit.sources.context import Export, ReadContext, folder_of
from recruit.sources.formats.mastodon import SOURCE, bio_opts_out, flags_opt_out
from recruit.sources.items import Converted, Json, Skip, convert_items, dated_post
from recruit.sources.json_values import document_values
from recruit.sources.markup import html_to_text
from recruit.sources.records import AuthorDetails, Reason, Record

PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}


def recognises(item: Json) -> bool:
    return "actor" in item and "object" in item and "type" in item


def find(files: Sequence[File], context: ReadContext) -> Iterator[Export]:
    actors = {folder_of(file): file for file in files if file.basename == "actor.json"}
    for file in files:
        if file.basename == "outbox.json" and (actor := actors.get(folder_of(file))):
            yield Export([file, actor], _read(file, actor, context))


def convert(activity: Json, actor: Json | None = None) -> Iterator[Converted]:
    actor = actor or {}
    if activity["type"] != "Create":
        yield Skip(Reason.REPOST if activity["type"] == "Announce" else Reason.NOT_A_POST)
    elif PUBLIC.isdisjoint(_audience(note := activity["object"])):
        yield Skip(Reason.PRIVATE)
    elif actor.get("type") in ("Service", "Application"):
        yield Skip(Reason.BOT)
    else:
        yield (person := _profile(activity["actor"], actor))
        text = html_to_text(f"{note.get('summary') or ''}<br>{note.get('content') or ''}")
        post = dated_post(SOURCE, person.author, note["id"], text, note.get("published"))
        yield Skip(Reason.OPTED_OUT) if person.opted_out else post


def _read(outbox: File, actor_file: File, context: ReadContext) -> Iterator[Record]:
    _, actor = next(document_values(actor_file, context.progress_for(actor_file)), (0, None))
    if not isinstance(actor, dict):
        raise MusterError(f"{actor_file.name} names no account. Use the one from the archive.")
    values = (value for _, value in document_values(outbox, context.progress_for(outbox)))
    activities = (item for value in values for item in _activities(value))
    yield from convert_items(outbox.name, enumerate(activities, 1), partial(convert, actor=actor))


def _activities(value: Json) -> list[Json]:
    items = value.get("orderedItems") if isinstance(value, dict) else None
    return items if isinstance(items, list) else [value]


def _audience(note: Json) -> Iterator[str]:
    for key in ("to", "cc"):
        addresses = note.get(key) or []
        yield from [addresses] if isinstance(addresses, str) else addresses


def _profile(uri: str, actor: Json) -> AuthorDetails:
    address = urlsplit(uri)
    user = actor.get("preferredUsername") or address.path.rpartition("/")[2]
    opted_out = flags_opt_out(actor) or bio_opts_out(actor.get("summary"), actor.get("attachment"))
    link = actor.get("url") or uri
    handle = f"{user}@{address.hostname}"
    return AuthorDetails(SOURCE, uri, actor.get("name", ""), handle, link, "", opted_out)
