"""A public Telegram group or channel, as Telegram Desktop exports it in JSON."""

from collections.abc import Iterator
from typing import Any

from recruit.sources.context import PrivateFileError
from recruit.sources.items import Converted, Json, Skip, dated_post, identifier
from recruit.sources.json_rows import joined_text
from recruit.sources.records import AuthorDetails, Reason

SOURCE = "telegram"
PUBLIC = ("public_supergroup", "public_channel")
PRIVATE = (
    *("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes"),
    *("private_group", "private_supergroup", "private_channel"),
)


class TelegramMessage(dict[str, Any]):
    """A message of a public chat."""


def is_chat(page: Json) -> bool:
    is_account = isinstance(page.get("chats"), dict) and "list" in page["chats"]
    return is_account or ("messages" in page and page.get("type") in PUBLIC + PRIVATE)


def messages(page: Json, file_name: str) -> list[TelegramMessage]:
    if "chats" in page:
        raise PrivateFileError(file_name, "a whole Telegram account, with its private chats")
    if page["type"] in PRIVATE:
        raise PrivateFileError(file_name, "a private Telegram chat")
    return list(map(TelegramMessage, page["messages"]))


def recognises(item: Json) -> bool:
    return isinstance(item, TelegramMessage)


def convert(message: Json) -> Iterator[Converted]:
    if message.get("type", "message") != "message":
        yield Skip(Reason.NOT_A_POST)
    elif "forwarded_from" in message:  # It is null when the original author is hidden.
        yield Skip(Reason.REPOST)
    elif "via_bot" in message or "inline_bot_buttons" in message:
        yield Skip(Reason.BOT)
    elif message["from"] is None:
        yield Skip(Reason.DELETED)
    else:
        author = identifier(message.get("from_id") or message["from"])
        key = identifier(message.get("id", "")) or None
        # `date` is in the time zone of whoever exported the chat.
        date = message.get("date_unixtime") or message.get("date")
        yield AuthorDetails(SOURCE, author, message["from"])
        yield dated_post(SOURCE, author, key, joined_text(message["text"]), date)
