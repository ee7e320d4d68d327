import json

import pytest

from muster.errors import MusterError
from recruit.sources import json_values
from tests.recruit.sources.helpers import WHEN, lines, read, read_zip, skeet


def discord(kind, *messages):
    return {"guild": {"id": "1"}, "channel": {"id": "2", "type": kind}, "messages": list(messages)}


def message(content, user="kit", **changes):
    author = {"id": f"id-{user}", "name": user, "nickname": "Sam", "isBot": user == "bot"}
    return {"id": "9", "type": "Default", "timestamp": WHEN, "content": content, "author": author, **changes}


def telegram(kind, *messages):
    common = {"id": 1, "type": "message", "from": "Sam", "from_id": "user1", "date_unixtime": "1706788800"}
    return {"name": "Waders", "type": kind, "id": 5, "messages": [common | each for each in messages]}


def test_a_discord_channel(tmp_path):
    channel = discord(
        "GuildTextChat",
        message("> theirs\nmine\n>>> theirs\ntheirs"),
        message("also mine", "lou", type="Reply"),
        message("beep", "bot"),
        message("Pinned a message.", type="ChannelPinnedMessage"),
        message("gone", "Deleted User"),
        message("", reference={"type": "Forward"}),
    )
    result = read(tmp_path, channel)
    assert [post[:2] + post[3:4] for post in result.posts] == [
        ("discord", "id-kit", "mine"),
        ("discord", "id-lou", "also mine"),
    ]
    assert result.reasons == ["bot", "not a post", "deleted", "repost"]


def test_a_telegram_group(tmp_path):
    group = telegram(
        "public_supergroup",
        {"text": [{"type": "blockquote", "text": "theirs"}, "A ", {"type": "bold", "text": "knot"}]},
        {"text": "namesake", "from_id": "user2"},
        {"text": "theirs", "forwarded_from": None},
        {"text": "", "type": "service"},
        {"text": "gone", "from": None},
    )
    result = read(tmp_path, group)
    assert [(post.author, post.text) for post in result.posts] == [("user1", "A knot"), ("user2", "namesake")]
    assert result.reasons == ["repost", "not a post", "deleted"]


@pytest.mark.parametrize(
    "content",
    [
        discord("DirectGroupTextChat", message("secret")),
        discord("GuildPrivateThread", message("secret")),
        telegram("personal_chat", {"text": "secret"}),
        {"about": "Your data", "chats": {"list": [telegram("personal_chat", {"text": "secret"})]}},
        {"participants": [{"name": "Sam"}], "messages": [{"user": "kit", "content": "secret"}]},
        {"room": {"is_private": True}, "items": [{"user": "kit", "text": "secret"}]},
    ],
)
@pytest.mark.parametrize("whole_object", [json_values.WHOLE_OBJECT, 10], ids=["small", "huge"])
def test_a_private_conversation_is_refused_whatever_the_options(tmp_path, monkeypatch, content, whole_object):
    monkeypatch.setattr(json_values, "WHOLE_OBJECT", whole_object)
    monkeypatch.setattr("muster.files.streams.BLOCK", 16)
    with pytest.raises(MusterError, match=r"Private messages are never imported\.$"):
        read(tmp_path, content, public=True)


def test_a_private_conversation_among_public_ones_is_passed_over(tmp_path):
    files = {
        "a.json": discord("DirectTextChat", message("secret")),
        "b.json": discord("GuildNews", message("hi")),
    }
    result = read_zip(tmp_path, files)
    assert result.texts == ["hi"]
    assert result.notes == ["a.json is a private Discord conversation. Private messages are never imported."]


def x_archive(tmp_path, text="A knot", **more):
    parts = {
        "account": [{"account": {"accountId": "7", "username": "kit"}}],
        "tweets": [{"tweet": {"id_str": "1", "full_text": text, "created_at": WHEN}}],
        **more,
    }
    files = {
        f"data/{kind.replace('_', '-')}.js": f"window.YTD.{kind}.part0 = {json.dumps(entries)}"
        for kind, entries in parts.items()
    }
    return read_zip(tmp_path, files)


def test_an_x_archive_is_skipped_if_the_account_is_protected_or_opted_out(tmp_path):
    def change(action, year):
        return {"protectedHistory": {"action": action, "protectedAt": f"{year}-01-01T00:00:00Z"}}

    protected = x_archive(tmp_path, protected_history=[change("Protect", 2024), change("Unprotect", 2023)])
    assert (protected.reasons, protected.profiles) == (["private"], [])
    assert x_archive(tmp_path, protected_history=[change("Unprotect", 2024), change("Protect", 2023)]).posts
    opted_out = x_archive(tmp_path, profile=[{"profile": {"description": {"bio": "#NoBot"}}}])
    assert (opted_out.posts, opted_out.opted_out) == ([], {"7"})


def test_a_long_x_post_comes_whole(tmp_path):
    texts = ["Another in the same minute", "See https://x.test/knots for knots & dunlin, and much more"]
    notes = [{"noteTweet": {"createdAt": "2024-02-01T11:59:59Z", "core": {"text": text}}} for text in texts]
    cut = "@lou See https://t.co/a for knots &amp; dun… https://t.co/b"
    assert x_archive(tmp_path, cut, note_tweet=notes).texts == texts[1:]


def test_a_bluesky_post_is_no_later_than_the_server_saw_it(tmp_path):
    post = skeet(1) | {"indexedAt": "2023-01-01T00:00:00Z"}
    assert read(tmp_path, [post]).posts[0].created_at.year == 2023


def test_a_jetstream_recording_leaves_out_what_was_deleted_later(tmp_path):
    def event(key, operation="create", collection="app.bsky.feed.post"):
        record = {"record": {"text": f"post {key}"}} if operation == "create" else {}
        commit = {"operation": operation, "collection": collection, "rkey": key, **record}
        return {"did": "did:plc:kit", "time_us": 1706788800_000000, "kind": "commit", "commit": commit}

    events = [event("a"), event("b"), event("c", collection="app.bsky.feed.repost"), event("a", "delete")]
    result = read(tmp_path, lines(*events))
    assert (result.texts, result.reasons) == (["post b"], ["deleted", "repost", "not a post"])


BIBTEX = r"""% Exported today
@article{a, author = {Tern, Zo{\"e} and Lou Knot and others}, title = {{DNA} of Waders},
  abstract = {Half (50%) \& more.}, year = 2021}
@misc{broken, author = {Nobody, title = {Open
@book{a, Author = "Knot, Lou", Title = "Mudflats", date = {2022-03}}
"""
RIS = """Provider: A library\r\n\r\nTY  - JOUR\r\nAU  - Tern, Zoë\r\nAU  - Knot, Lou\r\nTI  - DNA of Waders\r
AB  - Half (50%)\r\n& more.\r\nPY  - 2021///\r\nER  - \r\n\r\nTY  - BOOK\r\nA1  - Lou Knot\r\nT1  - Mudflats\r
Y1  - 2022/03\r\nER  -\r\nTY  - JOUR\r\nAU  - Cut"""


@pytest.mark.parametrize(
    ("content", "reason"), [(BIBTEX, "bad row"), (RIS, "cut off")], ids=["bibtex", "ris"]
)
def test_a_bibliography_gives_a_post_to_each_author(tmp_path, content, reason):
    result = read(tmp_path, content)
    paper = "DNA of Waders\nHalf (50%) & more."
    assert [(post.author, post.text, post.created_at.year) for post in result.posts] == [
        ("Zoë Tern", paper, 2021),
        ("Lou Knot", paper, 2021),
        ("Lou Knot", "Mudflats", 2022),
    ]
    assert result.reasons == [reason]


def test_a_table_that_quotes_bibtex_is_a_table(tmp_path):
    assert read(tmp_path, 'author,text\nkit,"Cite:\n@book{a, title={X}}"\n').posts[0].author == "kit"
