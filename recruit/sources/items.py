"""Turn a source's items into records. A bad item is skipped, and does not stop the others."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from muster.errors import MusterError
from muster.files.dates import AmbiguousDateError, parse_date
from recruit.sources.markup import own_words
from recruit.sources.records import (
    MAX_NAME_CHARACTERS,
    MAX_POST_CHARACTERS,
    AuthorDetails,
    PostRecord,
    Reason,
    Record,
    Skipped,
)

REMEMBERED_PROFILES = 20_000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_BROKEN = re.compile("[\0\ud800-\udfff\ufffd]")
_RETWEET = re.compile(r"RT:? @\w|(?:rt|MT) @\w+:")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_OPT_OUT = re.compile(r"#no(?:bots?|index|archive)\b", re.IGNORECASE)

Item = TypeVar("Item")
Json = dict[str, Any]


class Skip(NamedTuple):
    reason: Reason
    detail: str = ""


Converted = PostRecord | AuthorDetails | Skip
# Different ids can be broken alike, and would then make one person.
BROKEN_ID = Skip(
    Reason.BAD_ROW, "The author or id holds a broken character. Choose the file's encoding, or mend the id."
)


def convert_items(
    name: str, items: Iterable[tuple[int, Item | Skip]], convert: Callable[[Item], Iterable[Converted]]
) -> Iterator[Record]:
    """Apply `convert` to numbered items. If it raises on a malformed item, that is reported as a bad row."""
    latest: dict[str, AuthorDetails] = {}  # Most rows only repeat their author's last details.
    for line, item in items:
        try:
            for outcome in (item,) if isinstance(item, Skip) else convert(item):
                if isinstance(outcome, PostRecord):
                    outcome = _storable_post(outcome)
                    if isinstance(outcome, PostRecord):
                        yield outcome
                        continue
                if isinstance(outcome, Skip):
                    yield Skipped(_clip(name), line, outcome.reason, _clip(outcome.detail))
                elif outcome != latest.get(author := outcome.author.lower()):
                    if len(latest) == REMEMBERED_PROFILES:
                        latest.clear()
                    latest[author] = outcome
                    if 0 < len(outcome.author) <= MAX_NAME_CHARACTERS and not _BROKEN.search(outcome.author):
                        yield _storable_profile(outcome)
        except AmbiguousDateError as error:
            raise AmbiguousDateError(f"{name}, line {line}: {error}", field=error.field) from None
        except (MusterError, LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
            yield Skipped(_clip(name), line, Reason.BAD_ROW, _clip(_error_message(error)))


def dated_post(source: str, author: str, key: str | None, text: str, date: object) -> PostRecord:
    """Make a post. If its date cannot be parsed, the post is kept without one."""
    try:
        return PostRecord(source, author, key, text, None if date is None else parse_date(str(date)))
    except MusterError:
        return PostRecord(source, author, key, text, None, str(date))


def identifier(value: object) -> str:
    """Return an id as text. A float is refused, since it is a long id that has been rounded."""
    if type(value) not in (str, int):
        raise TypeError(value)
    return str(value)


def opts_out(bio: str | None) -> bool:
    return bool(bio and _OPT_OUT.search(bio))


def _error_message(error: Exception) -> str:
    if isinstance(error, MusterError):
        return str(error)
    return f"The field {error} is missing." if isinstance(error, KeyError) else "A field has the wrong form."


def _storable_post(post: PostRecord) -> PostRecord | Skip:
    """Return the post without quotations and unstorable characters, or the reason to skip it."""
    source, author, key, text, created_at, unread_date = post
    names = source + author + (key or "")
    if not author:
        return Skip(Reason.NO_AUTHOR)
    if len(text) > MAX_POST_CHARACTERS:
        return Skip(Reason.TOO_LONG, f"The text has more than {MAX_POST_CHARACTERS:,} characters.")
    if len(names) > MAX_NAME_CHARACTERS and max(map(len, (source, author, key or ""))) > MAX_NAME_CHARACTERS:
        return Skip(Reason.TOO_LONG, f"The author or id has more than {MAX_NAME_CHARACTERS} characters.")
    is_plain = names.isascii() and names.isprintable()
    if not is_plain and (_BROKEN.search(author) or _UNSTORABLE.search(names)):
        return BROKEN_ID
    if "@" in text[:5] and _RETWEET.match(text):
        return Skip(Reason.REPOST)
    if "\0" in text or not (text.isascii() or _encodes(text)):
        text = _UNSTORABLE.sub(" ", text)
    text = own_words(text).strip()
    if not text:
        return Skip(Reason.NO_TEXT)
    if text is post.text and not unread_date:
        return post
    return PostRecord(source, author, key, text, created_at, _clip(unread_date))


def _encodes(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _storable_profile(profile: AuthorDetails) -> AuthorDetails:
    source, author, name, handle, link, email = (_clip(text or "") for text in profile[:6])
    is_link = link.lower().startswith(("https://", "http://")) and len(link) < MAX_NAME_CHARACTERS
    is_email = _EMAIL.fullmatch(email)
    link, email = link if is_link else "", email if is_email else ""
    attributes = tuple((_clip(heading), _clip(value)) for heading, value in profile.attributes)
    other_name, byline = _clip(profile.other_name), _clip(profile.byline)
    return AuthorDetails(
        source, author, name, handle, link, email, profile.opted_out, other_name, attributes, byline
    )


def _clip(text: str) -> str:
    text = text[:MAX_NAME_CHARACTERS]
    return text if text.isprintable() else _UNSTORABLE.sub("", text)
