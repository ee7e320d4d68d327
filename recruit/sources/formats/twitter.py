"""Tweets from Twitter's API, v1.1 and v2, as it sends them or as twarc flattens them."""

from collections.abc import Iterator

from recruit.sources.items import Converted, Json, Skip, dated_post, identifier, opts_out
from recruit.sources.markup import decode_entities
from recruit.sources.records import AuthorDetails, Reason

SOURCE = "twitter"
V2_MARKS = {"edit_history_tweet_ids", "reply_settings", "public_metrics", "referenced_tweets", "__twarc"}


def recognises(item: Json) -> bool:
    if isinstance(item.get("user"), dict):
        return "id_str" in item or "id_str" in item["user"]
    return _is_message(item) or ({"author_id", "id", "text"} <= item.keys() and not V2_MARKS.isdisjoint(item))


def page_tweets(page: Json) -> list[Json]:
    """A v2 page's own tweets, with their authors. Those under `includes` are only context."""
    users = {user["id"]: user for user in page["includes"].get("users", ())}
    tweets = page["data"] if isinstance(page["data"], list) else [page["data"]]
    return [{"referenced_tweets": [], "author": users.get(t.get("author_id")), **t} for t in tweets]


def profile(author: str, name: str, handle: str, email: str = "", opted_out: bool = False) -> AuthorDetails:
    link = f"https://x.com/{handle}" if handle else ""
    return AuthorDetails(SOURCE, author, name, handle, link, email, opted_out)


def convert(tweet: Json) -> Iterator[Converted]:
    if _is_message(tweet):
        yield Skip(Reason.PRIVATE)
    elif "text" not in tweet and "full_text" not in tweet:
        yield Skip(Reason.NOT_A_POST)
    else:
        user = tweet.get("user") or tweet.get("author") or {}
        author = identifier(user.get("id_str") or tweet.get("author_id") or user.get("id", ""))
        if user.get("protected"):
            yield Skip(Reason.PRIVATE)
            return
        opted_out = opts_out(user.get("description"))
        if handle := user.get("screen_name") or user.get("username"):
            yield profile(author, user.get("name", ""), handle, opted_out=opted_out)
        yield Skip(Reason.OPTED_OUT) if opted_out else post(tweet, author)


def post(tweet: Json, author: str) -> Converted:
    whole = tweet.get("extended_tweet") or tweet.get("note_tweet") or tweet
    text = whole.get("full_text") or whole.get("text", "")
    references = {reference["type"] for reference in tweet.get("referenced_tweets") or ()}
    if tweet.get("retweeted_status") or "retweeted" in references:
        return Skip(Reason.REPOST)
    key = identifier(tweet.get("id_str") or tweet["id"])  # The numeric id is often rounded.
    return dated_post(SOURCE, author, key, decode_entities(text), tweet.get("created_at"))


def _is_message(item: Json) -> bool:
    return not item.keys().isdisjoint(("message_create", "dm_conversation_id", "recipient_screen_name"))
