"""A Discord channel, as DiscordChatExporter writes it in JSON."""

from collections.abc import Iterator
from typing import Any

from recruit.sources.context import PrivateFileError
from recruit.sources.items import Converted, Json, Skip, dated_post, identifier
from recruit.sources.markup import without_chat_quote
from recruit.sources.records import AuthorDetails, Reason

SOURCE = "discord"
USER_MESSAGE_TYPES = ("Default", "Reply")


class DiscordMessage(dict[str, Any]):
    """A message whose channel belongs to a server."""


def is_channel(page: Json) -> bool:
    return "messages" in page and isinstance(page.get("guild"), dict) and "channel" in page


def messages(page: Json, file_name: str) -> list[DiscordMessage]:
    kind = str(page["channel"]["type"])
    if not kind.startswith("Guild") or "Private" in kind:
        raise PrivateFileError(file_name, "a private Discord conversation")
    return list(map(DiscordMessage, page["messages"]))


def recognises(item: Json) -> bool:
    return isinstance(item, DiscordMessage)


def convert(message: Json) -> Iterator[Converted]:
    user = message["author"]
    if user.get("isBot"):
        yield Skip(Reason.BOT)
    elif user["name"].lower().startswith(("deleted user", "deleted_user_")):
        yield Skip(Reason.DELETED)
    elif message["type"] not in USER_MESSAGE_TYPES:
        yield Skip(Reason.NOT_A_POST)
    elif message.get("forwardedMessage") or (message.get("reference") or {}).get("type") == "Forward":
        yield Skip(Reason.REPOST)
    else:
        author, text = identifier(user["id"]), without_chat_quote(message["content"])
        yield AuthorDetails(SOURCE, author, user.get("nickname") or "", user["name"])
        yield dated_post(SOURCE, author, identifier(message["id"]), text, message.get("timestamp"))
