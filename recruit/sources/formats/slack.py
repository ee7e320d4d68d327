"""A Slack workspace's export. Only the channels that channels.json lists are public."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from muster.files.streams import File
from recruit.sources.context import Export, ReadContext
from recruit.sources.items import Converted, Json, Skip, convert_items, dated_post, identifier
from recruit.sources.json_values import document_values
from recruit.sources.markup import decode_entities, without_chat_quote
from recruit.sources.records import AuthorDetails, Reason, Record

SOURCE = "slack"
POST_TYPES = (None, "thread_broadcast", "me_message", "file_share")

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_REFERENCE = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


def recognises(item: Json) -> bool:
    return item.get("type") == "message" and "ts" in item


def find(files: Sequence[File], context: ReadContext) -> Iterator[Export]:
    paths = {PurePosixPath(file.name): file for file in files}
    for path, channels in paths.items():
        if path.name == "channels.json":
            days = [
                file for p, file in paths.items() if p.parent.parent == path.parent and _DAY.match(p.name)
            ]
            if days:
                yield Export(days, _read(days, channels, paths.get(path.with_name("users.json")), context))


def _read(days: list[File], channels: File, users: File | None, context: ReadContext) -> Iterator[Record]:
    public = {str(channel.get("name")) for channel in _objects(channels) if not channel.get("is_private")}
    people = {str(user.get("id")): user for user in _objects(users)} if users else {}
    for file in days:
        is_public = not public.isdisjoint(_channel_names(PurePosixPath(file.name).parent.name))
        convert = partial(_convert, people=people, is_public=is_public)
        yield from convert_items(file.name, document_values(file, context.progress_for(file)), convert)


def _objects(file: File) -> Iterator[Json]:
    return (value for _, value in document_values(file) if isinstance(value, dict))


def _channel_names(name: str) -> set[str]:
    """Slack writes UTF-8 folder names without saying so, and zipfile then reads them as cp437."""
    return {name, name.encode("cp437", "replace").decode(errors="replace")}


def _convert(message: Json, people: dict[str, Json], is_public: bool) -> Iterator[Converted]:
    author, subtype = identifier(message.get("user", "")), message.get("subtype")
    user = people.get(author, {})
    if not is_public:
        yield Skip(Reason.PRIVATE)
    elif subtype == "bot_message" or message.get("bot_id") or user.get("is_bot") or author == "USLACKBOT":
        yield Skip(Reason.BOT)
    elif subtype == "tombstone" or user.get("deleted"):
        yield Skip(Reason.DELETED)
    elif subtype not in POST_TYPES or (subtype == "file_share" and message["text"].startswith(f"<@{author}")):
        yield Skip(Reason.NOT_A_POST)
    else:
        details = user.get("profile") or message.get("user_profile") or {}
        name, handle = details.get("real_name", ""), user.get("name", "")
        yield AuthorDetails(SOURCE, author, name, handle, email=details.get("email", ""))
        text = decode_entities(_REFERENCE.sub(partial(_reference_text, people=people), message["text"]))
        yield dated_post(SOURCE, author, f"{author}/{message['ts']}", without_chat_quote(text), message["ts"])


def _reference_text(reference: re.Match[str], people: dict[str, Json]) -> str:
    sign, target, label = reference.groups()
    return f"{sign.replace('!', '@')}{label or people.get(target, {}).get('name', target)}"
