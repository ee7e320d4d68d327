"""Find the posts within the objects that services and exporters wrap them in."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from muster.files.headers import label_key
from muster.files.streams import File
from recruit.sources.columns import REQUIRED, Columns, wanted_columns
from recruit.sources.context import PrivateFileError, ReadContext
from recruit.sources.flag_columns import find_flag_columns, names_private_messages
from recruit.sources.formats import discord, discourse, telegram, twitter
from recruit.sources.items import Json, Skip
from recruit.sources.json_rows import flattened, value_text
from recruit.sources.json_values import LIST_KEYS
from recruit.sources.records import Reason

WRAPPING_KEYS = {*LIST_KEYS, "post_stream"}
DEEPEST_WRAPPING = 12
NOT_AN_OBJECT = Skip(Reason.BAD_ROW, "This is not a JSON object.")

_CHAT_KEY = re.compile("messages|messagelist|conversations|chats|inbox")


class PostFinder:
    def __init__(self, file: File, context: ReadContext) -> None:
        self._file, self._context = file, context
        self._chosen = context.options.choices_for(file.name).columns
        self._wanted = wanted_columns(self._chosen)

    def items(self, values: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Json | Skip]]:
        """Yield each post, with the number of the JSON value that held it."""
        values = iter(values)
        first = list(islice(values, 2))
        # A file of one object wraps its posts under any key. Among many, only the usual keys count.
        is_only_value = len(first) == 1
        for line, value in chain(first, values):
            if type(value) is dict and not is_only_value and WRAPPING_KEYS.isdisjoint(value):
                yield line, value
            else:
                yield from ((line, item) for item in self._contents(value, is_only_value, DEEPEST_WRAPPING))

    def _contents(self, value: Any, any_key: bool, depth: int) -> Iterator[Json | Skip]:
        if type(value) is dict and depth and (any_key or not WRAPPING_KEYS.isdisjoint(value)):
            value = self._wrapped(value, any_key)
        if isinstance(value, list) and depth:
            for item in value:
                yield from self._contents(item, any_key and len(value) == 1, depth - 1)
        else:
            yield value if isinstance(value, dict | Skip) else NOT_AN_OBJECT

    def _wrapped(self, page: Json, any_key: bool) -> Any:
        """The list that this object wraps, or else the object itself."""
        try:
            if "post_stream" in page:
                return discourse.topic_posts(page)
            if "includes" in page and "data" in page:
                return twitter.page_tweets(page)
            if discord.is_channel(page):
                return discord.messages(page, self._file.name)
            if telegram.is_chat(page):
                return telegram.messages(page, self._file.name)
        except (LookupError, TypeError, AttributeError):
            return Skip(Reason.BAD_ROW, "This page of results has the wrong form.")
        if self._is_post(page):
            return page
        key = _key_of_posts(page, any_key)
        if key is None or (key not in WRAPPING_KEYS and self._is_nested_post(page)):
            return page
        self._check_audience(page, key)
        return page[key] if isinstance(page[key], list) else [page[key]]

    def _is_post(self, item: Json) -> bool:
        keys = flattened(item, self._chosen.values()) if self._chosen.get("text") else item
        return not self._wanted.missing(self._wanted.positions(list(keys)))

    def _is_nested_post(self, item: Json) -> bool:
        return Columns(list(flattened(item)), [], self._chosen).positions.keys() >= set(REQUIRED)

    def _check_audience(self, page: Json, key: str) -> None:
        """Raise if the object that wraps the posts is a private chat, or a chat of unknown audience."""
        if names_private_messages(key):
            raise PrivateFileError(self._file.name, "a private conversation")
        is_chat = bool(_CHAT_KEY.fullmatch(label_key(key)))
        if len(page) == 1 and not is_chat:
            return
        about = flattened({name: value for name, value in page.items() if name != key})
        # The object may describe its room, chat or group under any key.
        headings, cells = [path.rpartition(".")[2] for path in about], list(map(value_text, about.values()))
        flags = find_flag_columns(Columns(headings, [cells], dict.fromkeys(REQUIRED, "")), {})
        reasons = [flag.check(cells[flag.place]) for flag in flags if cells[flag.place]]
        if Reason.PRIVATE in reasons or (is_chat and "participants" in page):
            raise PrivateFileError(self._file.name, "a private conversation")
        if is_chat and not any(flag.label == Reason.PRIVATE for flag in flags):
            self._context.require_public(self._file)


def _key_of_posts(page: Json, any_key: bool) -> str | None:
    if isinstance(page.get("data"), dict):
        return "data"
    if usual := next((key for key in LIST_KEYS if isinstance(page.get(key), list)), None):
        return usual
    sizes = {key: _longest_list(value) for key, value in page.items()} if any_key else {}
    return max(sizes, key=sizes.__getitem__) if any(sizes.values()) else None


def _longest_list(value: Any) -> int:
    """The most objects that any one list within this value has."""
    if isinstance(value, dict):
        return max(map(_longest_list, value.values()), default=0)
    return sum(isinstance(item, dict) for item in value) if isinstance(value, list) else 0
