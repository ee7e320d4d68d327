"""The fields of a post, and the names that tables and JSON objects give them, best first."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from muster.files.headers import Wanted
from recruit.sources.items import Json

REQUIRED = ("author", "text")


def _names(names: str) -> list[str]:
    return names.split()


COLUMNS = {
    "author": _names(
        "author_id user_id_str user_id author user username user_screen_name screen_name author_username "
        "handle account_id account posted_by poster sender from creator member person "
        "email email_address author_name name"
    ),
    "text": _names(
        "full_text text tweet_text post_text body content raw_content message comment_text comment tweet "
        "post selftext review_text review answer abstract title"
    ),
    "id": _names("id_str id post_id tweet_id status_id message_id comment_id"),
    "date": _names(
        "created_at created_utc datetime timestamp date created creation_date posted_at published_at "
        "published post_date date_posted posted time"
    ),
    "title": _names("title subject"),
    "name": _names("display_name author_name full_name name user_display_name"),
    "handle": _names("handle username screen_name user_screen_name author_username author_handle"),
    "link": _names("profile_url profile_link author_url user_url profile"),
    "email": _names("email email_address author_email user_email mail"),
    "bio": _names("bio user_description author_description"),
    "network": _names("network platform"),
    "opted_out": _names("opted_out opt_out noindex"),
    "bot": _names("is_bot bot"),
    "repost": _names("is_retweet is_repost"),
    "private": _names("is_private private protected author_protected visibility"),
}


def wanted_columns(chosen: Mapping[str, str]) -> Wanted:
    """An address or handle that serves as the author's id is still the way to reach them."""
    return Wanted(COLUMNS, REQUIRED, chosen, sharing=("email", "handle"))


class Keys:
    """Finds the fields among an object's keys, once for each set of keys."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.wanted = wanted_columns(chosen)
        self._layout = lru_cache(maxsize=1000)(self._find_layout)

    def _find_layout(self, keys: tuple[str, ...]) -> tuple[list[tuple[str, str]], bool]:
        """Each field's key, and whether all that are required have one."""
        positions = self.wanted.positions(keys)
        complete = all(field in positions for field in self.wanted.required)
        return [(field, keys[place]) for field, place in positions.items()], complete

    def is_post(self, item: Json) -> bool:
        return self._layout(tuple(item))[1]

    def fields(self, item: Json) -> dict[str, str]:
        layout, complete = self._layout(tuple(item))
        if not complete and any(isinstance(value, dict) for value in item.values()):
            return self.fields(flattened(item))
        fields = {}
        for field, key in layout:
            value = item[key]
            if type(value) is str:
                fields[field] = value.strip()
            elif isinstance(value, dict):
                return self.fields(flattened(item))
            elif isinstance(value, list) and field in REQUIRED:
                raise TypeError(key)
            else:
                fields[field] = _text(value)
        return fields


def flattened(item: Json) -> Json:
    """{"user": {"id": 1}} as {"user.id": 1}. What lies deeper is dropped."""
    flat = {key: value for key, value in item.items() if not isinstance(value, dict)}
    for key, value in item.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": leaf for inner, leaf in value.items() if not isinstance(leaf, dict)}
    return flat


def _text(value: Any) -> str:
    if value is None or value != value:
        return ""
    return f"{value:.14E}" if isinstance(value, float) and abs(value) >= 1e15 else str(value)
