"""Statuses from Mastodon's API. People and posts go by their URIs, which are the same on every server."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from recruit.sources.items import Converted, Json, Skip, dated_post, opts_out
from recruit.sources.markup import html_to_text
from recruit.sources.records import AuthorDetails, Reason

SOURCE = "mastodon"


def recognises(item: Json) -> bool:
    return isinstance(item.get("account"), dict) and "acct" in item["account"] and "content" in item


def convert(status: Json) -> Iterator[Converted]:
    account = status["account"]
    if status["visibility"] not in ("public", "unlisted"):
        yield Skip(Reason.PRIVATE)
    elif account.get("bot"):
        yield Skip(Reason.BOT)
    elif account.get("suspended"):
        yield Skip(Reason.DELETED)
    else:
        yield (person := profile(account))
        if person.opted_out:
            yield Skip(Reason.OPTED_OUT)
        elif status.get("reblog"):
            yield Skip(Reason.REPOST)
        else:
            text = f"{status.get('spoiler_text') or ''}\n{html_to_text(status['content'])}"
            yield dated_post(SOURCE, person.author, status["uri"], text, status.get("created_at"))


def profile(account: Json) -> AuthorDetails:
    link = account["url"]
    # Servers leave their own domain out of `acct`, and before version 4.2 give no `uri`.
    handle = account["acct"] if "@" in account["acct"] else f"{account['acct']}@{urlsplit(link).hostname}"
    author = account.get("uri") or link.replace("/@", "/users/")
    opted_out = flags_opt_out(account) or bio_opts_out(account.get("note"), account.get("fields"))
    return AuthorDetails(SOURCE, author, account.get("display_name", ""), handle, link, "", opted_out)


def flags_opt_out(account: Json) -> bool:
    """Whether the account's settings opt out of indexing. A missing or null flag does not."""
    is_hidden = account.get("discoverable") is False or account.get("indexable") is False
    return is_hidden or bool(account.get("noindex") or account.get("memorial"))


def bio_opts_out(note: str | None, fields: list[Json] | None) -> bool:
    bio = " ".join([note or "", *(field.get("value") or "" for field in fields or ())])
    return "#" in bio and opts_out(html_to_text(bio))
