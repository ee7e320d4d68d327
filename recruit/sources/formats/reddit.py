"""Reddit's comments and submissions, from dumps or from its API."""

import re
from collections.abc import Iterator

from recruit.sources.items import Json, Outcome, Skip, identifier, moment
from recruit.sources.markup import decode_entities
from recruit.sources.records import Post, Profile, Reason

SOURCE = "reddit"
GONE = ("[deleted]", "[removed]")

_QUOTED_LINE = re.compile(r"^ {0,3}>(?!!).*\n?", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|~~)(?=\S)([^*~\n]{1,300})\1")
_BOT_SIGNATURE = re.compile(r"I am a bot, and this action was performed automatically")


def recognises(item: Json) -> bool:
    return {"subreddit", "author", "created_utc", "id"} <= item.keys() and (
        "body" in item or "selftext" in item
    )


def convert(item: Json) -> Iterator[Outcome]:
    author = identifier(item["author"] or GONE[0])
    if "body" not in item:
        kind, body = "t3", item.get("selftext") or ""
        text = f"{item['title']}\n{'' if body in GONE else body}"
    else:
        kind, text = "t1", item["body"]
    if "dest" in item or item.get("subreddit_type") == "private":
        yield Skip(Reason.PRIVATE)
    elif author in GONE or text in GONE:
        yield Skip(Reason.DELETED)
    elif author == "AutoModerator" or _BOT_SIGNATURE.search(text):
        yield Skip(Reason.BOT)
    elif item.get("crosspost_parent"):
        yield Skip(Reason.REPOST)
    else:
        yield Profile(SOURCE, author, handle=author, link=f"https://www.reddit.com/user/{author}")
        key = f"{kind}_{identifier(item['id'])}"  # Comments and submissions are numbered apart.
        yield Post(SOURCE, author, key, _own_words(text), moment(item.get("created_utc")))


def _own_words(markdown: str) -> str:
    text = _QUOTED_LINE.sub("", decode_entities(markdown))
    return _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text)).replace("&#x200B;", "")
