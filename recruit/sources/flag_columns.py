"""The columns that flag a row as private, a repost, removed, a bot's, or opted out."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from muster.errors import MusterError
from muster.files.headers import label_key, position_of
from recruit.sources.authors import is_object
from recruit.sources.columns import ACCOUNT_WORDS, AUTHOR_WORDS, REQUIRED, Columns
from recruit.sources.items import opts_out
from recruit.sources.records import Reason

# The flags whose column a user can choose, by their names in the options.
FLAGS = {
    "opted_out": Reason.OPTED_OUT,
    "bio": Reason.OPTED_OUT,
    "private": Reason.PRIVATE,
    "bot": Reason.BOT,
    "repost": Reason.REPOST,
    "deleted": Reason.DELETED,
}
# The other flags protect the people in the file, so no option turns them off.
OPTIONAL_FLAGS = ("repost",)

# The values of a visibility column.
RESTRICTED = {
    *("private", "direct", "dm", "followers", "followers only", "friends", "protected"),
    *("only me", "members", "specified"),
}
UNRESTRICTED = {"public", "unlisted", "everyone", "visible", "home"}
# Excel writes TRUE and FALSE in its own language.
YES = {
    *("1", "1.0", "true", "t", "yes", "y", "x", "✓", "opted out"),
    *("wahr", "ja", "vrai", "oui", "verdadero", "sí", "sì", "vero", "sim", "verdadeiro", "waar"),
    *RESTRICTED,
}
FALSE = {
    *("0", "0.0", "false", "f", "no", "n"),
    *("falsch", "nein", "faux", "non", "falso", "não", "onwaar", "nee"),
}
EMPTY = {"", "-", "-1", "na", "<na>", "n/a", "nan", "nat", "null", "none", "\\n", "[]", "{}", "list()"}
NO = {*FALSE, *EMPTY, *UNRESTRICTED}
# In a yes-or-no column, Access writes this for true, whereas surveys use it for a missing answer.
TRUE_OR_MISSING = "-1"

_AUTHOR = f"(?:{'|'.join((*AUTHOR_WORDS, *ACCOUNT_WORDS))})?"
_PLACE = "(?:channel|chat|group|topic|thread|conversation|subreddit|post|message|tweet|comment)?"
_REPOSTED = "(?:retweet|repost|reblog|reshare|boost|forward|fwd|crosspost|rt)(?:ed|ged|d)?"
_REMOVED = "(?:deleted?|removed|removal|suspended)(?:at|on|by.*|date(?:time)?|reason)?"
_KINDS = {
    Reason.REPOST: re.compile(f"(?:{_REPOSTED}|shared?)(?:post|withoutcomment)?|announce|.*reasonrepost"),
    Reason.PRIVATE: re.compile(
        "private.*|protected|direct|.*(?:direct|private)(?:message|post|(?:group)?(?:text)?chat)s?|"
        "(?:group)?dm|pm|im|mpim|personalchat|oneonone|peer(?:user|chat)"
    ),
    Reason.DELETED: re.compile("deleted?|removed|spam|trash|suspended|deactivated"),
    Reason.BOT: re.compile("bot(?:message)?|webhook|mnotice"),
    Reason.NOT_A_POST: re.compile(
        "m(?:image|file|video|audio|roommember)|"  # Matrix gives a file's name as its text.
        "service|system(?:join|leave|add|remove|event|message|$).*|(?:channel|group|guildmember)(?:join|leave|topic|purpose)"
    ),
}
_CHAT_COLUMN = re.compile(
    "(?:chat|room|peer|dialog|guild)(?:id|name|title).*|chat|sender.*|dateunixtime|textentities|"
    "mentioneveryone|participants|to"
)
# A phone number, or what WhatsApp writes in place of a picture.
_MESSENGER_CELL = re.compile(r"\+\d[\d ()-]{6,}|<Media omitted>|\W?(?:image|video|audio|sticker) omitted")
# MySQL, Go and .NET write such a date for something that never happened.
_ZERO_DATE = re.compile("0000-00-00|0001-01-01")
_FLAG_IN_OBJECT = re.compile(r"""['"](protected|is_?private|(?:is_?)?bot)['"]: true""", re.IGNORECASE)
# The columns of DiscordChatExporter's tables, and of a phone's text messages.
_CHAT_TABLES = ({"authorid", "author", "date", "content", "attachments", "reactions"}, {"address", "body"})

CellCheck = Callable[[str], Reason | None]


class FlagColumn(NamedTuple):
    """A column that can exclude a row. `check` takes a filled cell, and returns a reason or None."""

    place: int
    label: str
    check: CellCheck


def find_flag_columns(columns: Columns, chosen: Mapping[str, str]) -> list[FlagColumn]:
    flags = [column for place in range(len(columns.keys)) for column in _flag_column_at(columns, place)]
    for field, reason in FLAGS.items():
        if field in OPTIONAL_FLAGS and field in chosen:
            flags = [column for column in flags if column.label != reason]
        if chosen.get(field) and (place := position_of(chosen[field], columns.headings)) is not None:
            heading = columns.headings[place]
            if_filled = partial(_if_filled, reason, heading, False)
            special: dict[str, CellCheck] = {"bio": _by_bio, "repost": if_filled}
            check = special.get(field) or partial(_if_yes, reason, heading)
            flags.append(FlagColumn(place, reason, check))
    return flags


def may_be_private(columns: Columns, flags: list[FlagColumn]) -> bool:
    """Whether these look like a chat's messages, with nothing to say who could read them."""
    is_chat = any(map(_CHAT_COLUMN.fullmatch, columns.keys))
    is_chat |= any(keys.issubset(columns.keys) for keys in _CHAT_TABLES)
    places = [columns.positions[field] for field in REQUIRED if field in columns.positions]
    is_chat |= any(_MESSENGER_CELL.fullmatch(cell) for place in places for cell in columns.values(place))
    return is_chat and not any(column.label == Reason.PRIVATE for column in flags)


def names_private_messages(name: str) -> bool:
    """Whether the name of a file or of a JSON list says so, as nothing else does in some exports."""
    return bool(re.match("(?:direct|private)messages|dms$", label_key(name)))


def _flag_column_at(columns: Columns, place: int) -> Iterator[FlagColumn]:
    """Yield this column as a flag column, if its heading or its cells show that it is one."""
    key, heading = columns.keys[place], columns.headings[place]

    def named(pattern: str) -> bool:
        return bool(re.fullmatch(pattern, key))

    def yes_or_no(reason: Reason) -> FlagColumn:
        return FlagColumn(place, reason, partial(_if_yes, reason, heading))

    def unless_yes(reason: Reason) -> FlagColumn:
        # A column called “public” may name an audience, so only a yes or a no in it makes others unclear.
        is_yes_or_no = any(cell.lower() in YES | FALSE | UNRESTRICTED for cell in columns.values(place))
        return FlagColumn(place, reason, partial(_if_no, reason, heading, is_yes_or_no))

    def when_filled(reason: Reason) -> FlagColumn:
        is_yes_or_no = named(f"{_AUTHOR}(?:(?:is|was).+|deleted|removed)")
        return FlagColumn(place, reason, partial(_if_filled, reason, heading, is_yes_or_no))

    if _names_recipient(columns, key):
        yield FlagColumn(place, Reason.PRIVATE, _by_recipient)
    elif key in (*AUTHOR_WORDS, *ACCOUNT_WORDS) and any(map(is_object, columns.values(place))):
        yield FlagColumn(place, "account's flags", _by_account)
    elif place in (columns.positions.get("text"), columns.positions.get("author")):
        return
    elif named(f"{_AUTHOR}(?:is|has)?(?:opt(?:ed)?out|noindex|nobot|donotcontact|unsubscribed|memorial)"):
        yield yes_or_no(Reason.OPTED_OUT)
    elif named(f"{_AUTHOR}(?:is)?(?:indexable|discoverable)"):
        yield unless_yes(Reason.OPTED_OUT)
    elif named(f"{_AUTHOR}(?:raw|profile)?(?:bio|biography|description|about(?:me)?|note|signature|labels)"):
        yield FlagColumn(place, Reason.OPTED_OUT, _by_bio)
    elif named(
        f"{_AUTHOR}{_PLACE}(?:is)?(?:private|protected|direct|dm|visibility|privacy)(?:account|message|status)?"
        "|is(?:mp)?im"
    ):
        yield yes_or_no(Reason.PRIVATE)
    elif key == "audience":
        yield FlagColumn(place, "kind of post", _by_audience)
    elif named(f"{_PLACE}(?:is)?public"):
        yield unless_yes(Reason.PRIVATE)
    elif named(f"{_AUTHOR}(?:is)?(?:bot|automated)(?:account)?"):
        yield yes_or_no(Reason.BOT)
    elif named("(?:via)?botid|viabot|webhookid"):
        yield when_filled(Reason.BOT)
    elif named(f"{_AUTHOR}(?:is|was)?{_REMOVED}|isspam") or (key == "dead" and "by" in columns.keys):
        if not (key in ("deleted", "removed") and _is_count(columns, place)):
            yield when_filled(Reason.DELETED)
    elif _flags_reposts(columns, place):
        yield when_filled(Reason.REPOST)
    elif named(
        f"{_AUTHOR}{_PLACE}(?:engagement|interaction|activity|sourcetweet|reference|reason|record|content|sub|entry|peerid|msg)?"
        "(?:type|kind|status|state)|relationship|action|approved|reason|referencedtweets(?:0?type)?"
    ):
        yield FlagColumn(place, "kind of post", _by_kind)


def _names_recipient(columns: Columns, key: str) -> bool:
    """Whether the column shows that a row was sent to somebody. Alone, “to” can name whom a reply answers."""
    if key in ("to", "toid", "toemail", "toname"):
        keys = list(map(label_key, columns.headings))
        # Beside an author, “from” and “to” may as well be a journey's ends, so the import asks.
        is_journey = "from" in keys and any(each in AUTHOR_WORDS for each in set(keys) - {"from", "sender"})
        return any(each.startswith(("from", "sender")) for each in keys) and not is_journey
    if key == "recipientid" and "streamid" in columns.keys:  # In Zulip, a channel is a recipient too.
        return False
    pattern = (
        "(?:recipient|receiver)s?(?:id|name|screenname|username)?|dest|bcc|dmconversationid|(?:is)?fromme"
    )
    return bool(re.fullmatch(pattern, key))


def _flags_reposts(columns: Columns, place: int) -> bool:
    key = columns.keys[place]
    if re.fullmatch(_REPOSTED, key):
        # Beside “favorited”, “retweeted” says what the account that fetched the posts has done with them.
        is_viewers = key.endswith("ed") and not {"favorited", "favourited"}.isdisjoint(columns.keys)
        return not is_viewers and not _is_count(columns, place)
    original = (
        "status|tweet|post|message|from|of|parent|origin|source|user|author|account|id|date|text|ur[il]"
    )
    pattern = (
        f"isa?(?:{_REPOSTED}|shared?)|(?:referencedtweets)?{_REPOSTED}(?:{original}).*"
        "|sharedfrom.*|userrt(?:id)?|.*re(?:tweet|post)of"
    )
    return bool(re.fullmatch(pattern, key)) and not key.endswith(("count", "users", "ids"))


def _is_count(columns: Columns, place: int) -> bool:
    """Whether the column has numbers that are too large for a yes, and too small for an id or a time."""
    return any(re.fullmatch(r"[2-9]|[1-9]\d{1,7}", value) for value in columns.values(place))


def _if_yes(reason: Reason, heading: str, cell: str) -> Reason | None:
    if cell.lower() in YES:
        return reason
    if cell.lower() not in NO or cell == TRUE_OR_MISSING:
        raise _unclear(heading)
    return None


def _if_no(reason: Reason, heading: str, is_yes_or_no: bool, cell: str) -> Reason | None:
    value = cell.lower()
    if value in FALSE or value in RESTRICTED:
        return reason
    if is_yes_or_no and value not in YES and value not in NO:
        raise _unclear(heading)
    return None


def _unclear(heading: str) -> MusterError:
    return MusterError(f"The column “{heading[:60]}” holds something that is neither yes nor no.")


def _if_filled(reason: Reason, heading: str, is_yes_or_no: bool, cell: str) -> Reason | None:
    if is_yes_or_no and cell == TRUE_OR_MISSING:
        raise _unclear(heading)
    return None if cell.lower() in NO or _ZERO_DATE.match(cell) else reason


def _by_recipient(cell: str) -> Reason | None:
    return None if cell.lower() in EMPTY else Reason.PRIVATE


def _by_audience(cell: str) -> Reason | None:
    return Reason.PRIVATE if cell.lower() in RESTRICTED else None


def _by_bio(cell: str) -> Reason | None:
    return Reason.OPTED_OUT if opts_out(cell) or "!no-unauthenticated" in cell else None


def _by_account(cell: str) -> Reason | None:
    flag = _FLAG_IN_OBJECT.search(cell)
    return _by_bio(cell) or (flag and (Reason.BOT if flag[1].lower().endswith("bot") else Reason.PRIVATE))


def _by_kind(cell: str) -> Reason | None:
    if '"retweeted"' in cell or "'retweeted'" in cell:  # A list of references, written into one cell.
        return Reason.REPOST
    return next((reason for reason, kinds in _KINDS.items() if kinds.fullmatch(label_key(cell[:100]))), None)
