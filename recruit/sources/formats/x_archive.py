"""The archive that X gives an account's owner. Only its tweets are read, never its messages."""

import re
from collections.abc import Iterator, Sequence

from muster.errors import MusterError
from muster.files.streams import File
from recruit.sources.context import Context, Export, folder, head
from recruit.sources.formats import twitter
from recruit.sources.items import convert_items, identifier
from recruit.sources.json_values import document_values
from recruit.sources.records import Profile, Record

_PART = re.compile(r"\s*window\.YTD\.(\w+)\.part")


def holds(start: str) -> str:
    """What a file of the archive holds, such as "tweets", going by its start; "" for any other file."""
    return match[1] if (match := _PART.match(start)) else ""


def find(files: Sequence[File], context: Context) -> Iterator[Export]:
    scripts = [
        (holds(head(file)), file) for file in files if re.search(r"(tweet|account).*\.js$", file.basename)
    ]
    tweets = [file for kind, file in scripts if kind in ("tweets", "tweet")]
    for place in dict.fromkeys(map(folder, tweets)):
        parts = [file for file in tweets if folder(file) == place]
        accounts = [file for kind, file in scripts if kind == "account" and folder(file) == place]
        if len(accounts) != 1:
            raise MusterError(
                f"{parts[0].name} does not say whose tweets it holds. "
                "Import it together with its one account.js, or use the archive's zip."
            )
        yield Export([*parts, *accounts], _read(parts, accounts[0], context))


def _read(parts: list[File], account: File, context: Context) -> Iterator[Record]:
    owner = _owner(account, context)
    yield from convert_items(account.name, [(1, owner)], lambda profile: [profile])
    for file in parts:
        items = document_values(file, context.meter(file))
        yield from convert_items(file.name, items, lambda t: [twitter.post(t.get("tweet", t), owner.author)])


def _owner(file: File, context: Context) -> Profile:
    try:
        account = next(document_values(file, context.meter(file)))[1]["account"]
        details = (str(account.get(key) or "") for key in ("accountDisplayName", "username", "email"))
        name, handle, email = details
        return twitter.profile(identifier(account["accountId"]), name, handle, email)
    except (StopIteration, LookupError, TypeError, AttributeError):
        raise MusterError(f"{file.name} names no account. Use the one from the archive.") from None
