"""The archive that X gives an account's owner. Only its tweets are read, never its messages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from muster.errors import MusterError
from muster.files.dates import parse_date
from muster.files.streams import File
from recruit.sources.context import Export, ReadContext, folder_of, opening_text
from recruit.sources.formats import twitter
from recruit.sources.items import Converted, Json, Skip, convert_items, identifier, opts_out
from recruit.sources.json_values import document_values
from recruit.sources.records import AuthorDetails, PostRecord, Reason, Record

_PART = re.compile(r"\s*window\.YTD\.(\w+)\.part")
_READ_FILES = re.compile(r"(?:tweet|account|profile|protected).*\.js$")
_LINKS_AND_MENTIONS = re.compile(r"https?://\S+|@\w+")

# An archive's files, by what each holds.
Parts = dict[str, list[File]]


def part_name(start: str) -> str:
    """What a file of the archive holds, such as "tweets", going by its start; "" for any other file."""
    return match[1] if (match := _PART.match(start)) else ""


def find(files: Sequence[File], context: ReadContext) -> Iterator[Export]:
    archives: dict[str, Parts] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if _READ_FILES.search(file.basename):
            archives[folder_of(file)][part_name(opening_text(file))].append(file)
    for parts in archives.values():
        if not (tweets := parts["tweets"] + parts["tweet"]):
            continue
        if len(parts["account"]) != 1:
            raise MusterError(
                f"{tweets[0].name} does not say whose tweets it holds. "
                "Import it together with its one account.js, or use the archive's zip."
            )
        about = [
            file for kind in ("account", "profile", "protected_history", "note_tweet") for file in parts[kind]
        ]
        yield Export([*tweets, *about], _read(tweets, parts, context))


def _read(tweets: list[File], parts: Parts, context: ReadContext) -> Iterator[Record]:
    try:
        owner, is_protected, long_texts = _owner(parts), _is_protected(parts), _long_texts(parts)
    except (LookupError, TypeError, AttributeError, ValueError):
        name = parts["account"][0].name
        raise MusterError(
            f"{name} names no account, or the files beside it are damaged. Use the zip."
        ) from None

    def convert(item: Json) -> Iterator[Converted]:
        if is_protected or owner.opted_out:
            yield Skip(Reason.PRIVATE if is_protected else Reason.OPTED_OUT)
        else:
            post = twitter.post(item.get("tweet", item), owner.author)
            yield _with_full_text(post, long_texts) if isinstance(post, PostRecord) else post

    if owner.opted_out or not is_protected:
        yield from convert_items(parts["account"][0].name, [(1, owner)], lambda profile: [profile])
    for file in tweets:
        yield from convert_items(file.name, document_values(file, context.progress_for(file)), convert)


def _entries(files: list[File], key: str) -> list[Json]:
    return [value[key] for file in files for _, value in document_values(file)]


def _owner(parts: Parts) -> AuthorDetails:
    account = _entries(parts["account"], "account")[0]
    name, handle, email = (str(account.get(key) or "") for key in ("accountDisplayName", "username", "email"))
    bios = [profile.get("description", {}).get("bio") for profile in _entries(parts["profile"], "profile")]
    return twitter.profile(identifier(account["accountId"]), name, handle, email, any(map(opts_out, bios)))


def _is_protected(parts: Parts) -> bool:
    """Whether the account is protected now. That covers its old posts too, so only the last change counts."""
    changes = _entries(parts["protected_history"], "protectedHistory")
    latest = max(changes, key=lambda change: change["protectedAt"], default=None)
    return latest is not None and latest["action"].lower() != "unprotect"


def _long_texts(parts: Parts) -> dict[int, list[str]]:
    """The whole texts of long posts, by the minute of posting: nothing else ties them to their tweets."""
    texts = defaultdict(list)
    for note in _entries(parts["note_tweet"], "noteTweet"):
        texts[_minute(parse_date(note["createdAt"]))].append(note["core"]["text"])
    return texts


def _with_full_text(post: PostRecord, long_texts: dict[int, list[str]]) -> PostRecord:
    minute = _minute(post.created_at)
    for text in (text for near in (minute, minute - 1, minute + 1) for text in long_texts.get(near, ())):
        if "…" in post.text and _comparable_text(text).startswith(_comparable_text(post.text) or "…"):
            return post._replace(text=text)
    return post


def _minute(moment: datetime | None) -> int:
    return int(moment.timestamp() // 60) if moment else 0


def _comparable_text(text: str) -> str:
    """Keep only letters and digits, without links and mentions, in which a tweet and its long text differ."""
    return "".join(filter(str.isalnum, _LINKS_AND_MENTIONS.sub("", text)))
