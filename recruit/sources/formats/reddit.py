"""Reddit's comments and submissions, from dumps or from its API."""

import re
from collections.abc import Iterator

from recruit.sources.items import Converted, Json, Skip, dated_post, identifier
from recruit.sources.markup import decode_entities, is_removed
from recruit.sources.records import AuthorDetails, Reason

SOURCE = "reddit"

_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|~~)(?=\S)([^*~\n]{1,300})\1")
_BOT_SIGNATURE = re.compile(r"I am a bot, and this action was performed automatically")


def recognises(item: Json) -> bool:
    has_text = "body" in item or "selftext" in item
    return has_text and {"subreddit", "author", "created_utc", "id"} <= item.keys()


def convert(item: Json) -> Iterator[Converted]:
    author = identifier(item["author"] or "[deleted]")
    if "body" not in item:
        kind, parts = "t3", [item["title"], item.get("selftext") or ""]
    else:
        kind, parts = "t1", [item["body"]]
    text = "\n".join(parts)
    if "dest" in item or item.get("subreddit_type") == "private":
        yield Skip(Reason.PRIVATE)
    elif item.get("removed_by_category") or any(map(is_removed, [author, *parts])):
        yield Skip(Reason.DELETED)
    elif author == "AutoModerator" or _BOT_SIGNATURE.search(text):
        yield Skip(Reason.BOT)
    elif item.get("crosspost_parent"):
        yield Skip(Reason.REPOST)
    else:
        yield AuthorDetails(SOURCE, author, handle=author, link=f"https://www.reddit.com/user/{author}")
        key = f"{kind}_{identifier(item['id'])}"  # Comments and submissions are numbered apart.
        yield dated_post(SOURCE, author, key, _plain(text), item.get("created_utc"))


def _plain(markdown: str) -> str:
    text = decode_entities(markdown)
    return _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text)).replace("&#x200B;", "")
