"""Small tables and JSON files, each in the shape that one real tool writes."""

import pytest

from muster.errors import MusterError
from recruit.sources import UnknownAudienceError
from tests.recruit.sources.helpers import lines, read

SAM, LOU = {"id": "A1", "display_name": "Sam Tern"}, {"id": "A2", "display_name": "Lou Knot"}
AUTHORS_AND_TEXTS = {
    "pandas": (
        "user,text\n\"{'name': 'Sam', 'id': 7, 'followers': 5}\",one\n\"{'id': 8, 'protected': True}\",two\n",
        [("7", "one")],
    ),
    "Telethon": (
        lines(*({"from_id": {"_": "PeerUser", "user_id": n}, "message": "hi"} for n in (7, 8))),
        [("7", "hi"), ("8", "hi")],
    ),
    "TCAT": ("from_user_name,from_user_id,text\nkit,7,one\n", [("7", "one")]),
    "WordPress": (
        [{"author": 0, "author_name": name, "content": {"rendered": "hi"}} for name in ("Sam", "Lou")],
        [("Sam", "hi"), ("Lou", "hi")],
    ),
    "guests among members": (
        "user_id,name,text\n0,Sam,a\n0,Lou,b\n7,Kit,c\n8,Ray,d\n9,Jo,e\n",
        [("7", "c"), ("8", "d"), ("9", "e")],
    ),
    "Lemmy": (
        [{"comment": {"content": "Mine"}, "creator": {"id": 7}, "post": {"body": "Theirs"}}] * 2,
        [("7", "Mine")] * 2,
    ),
    "comments beside their post": (
        "author,post_text,comment_author,comment_text\nlou,Theirs,kit,Mine\n",
        [("kit", "Mine")],
    ),
    "a thread's title": (
        "title,author,body\nTheirs,kit,a\nTheirs,lou,b\n",
        [("kit", "a"), ("lou", "b")],
    ),
    "a reply's subject": ("subject,author,body\nRe: Theirs,kit,Mine\n", [("kit", "Mine")]),
    "a row for each co-author": (
        "title,author,abstract\nWaders,kit,a\nWaders,lou,a\n",
        [("kit", "Waders\na"), ("lou", "Waders\na")],
    ),
    "Zeeschuimer": (
        [{"desc": "Mine", "author": {"id": "7"}, "music": {"title": "Theirs"}}] * 2,
        [("7", "Mine")] * 2,
    ),
    "Netlytic": ("author,title,description\nkit,A dun…,A dunlin\n", [("kit", "A dunlin")]),
    "PRAW": (
        "author,title,selftext,body\nkit,Seen,A dunlin,\nlou,,,Nice\nray,Gone,[removed],\n",
        [("kit", "Seen\nA dunlin"), ("lou", "Nice")],
    ),
    "GitHub": ("user_id,user_login,body\n7,kit,a\n8,renovate[bot],b\n9,Deleted User,c\n", [("7", "a")]),
    "Zulip": (
        "sender_id,recipient_id,stream_id,type,content\n7,3,1,stream,a\n8,4,,private,b\n",
        [("7", "a")],
    ),
    "PubMed": (
        'Title,Authors\na,"Tern S, Knot LM; Wader Group."\nb,Tern S.\n',
        [("Tern S", "a"), ("Knot LM", "a"), ("Wader Group", "a"), ("Tern S", "b")],
    ),
    "Web of Science": (
        'Authors,Author Full Names,Article Title,Abstract\n"Tern, S","Tern, Sam",a,b\n',
        [("Tern, Sam", "a\nb")],
    ),
    "OpenAlex": (
        {"results": [{"title": "a", "authorships": [{"author": SAM}, {"author": LOU}]}]},
        [("A1", "a"), ("A2", "a")],
    ),
    "Crossref": (
        [{"abstract": "<jats:p>a</jats:p>", "author": [{"given": "Sam", "family": "Tern"}]}],
        [("Sam Tern", "a")],
    ),
}


@pytest.mark.parametrize("tool", AUTHORS_AND_TEXTS)
def test_each_person_gets_their_own_words(tmp_path, tool):
    content, expected = AUTHORS_AND_TEXTS[tool]
    assert [(post.author, post.text) for post in read(tmp_path, content, public=True).posts] == expected


@pytest.mark.parametrize(
    ("heading", "kept", "marked", "reason"),
    [
        ("Twitter Retweet of", "", "https://x.test/1", "repost"),
        ("Thread Entry Type", "reply", "share", "repost"),
        ("Post type", "Original", "Shared post", "repost"),
        ("shared_from", "", "lou", "repost"),
        ("subtype", "", "channel_topic", "not a post"),
        ("reblog", "list()", "list(id = 4)", "repost"),
        ("type", "post", "direct_post", "private"),
        ("Message Type", "Twitter Mention", "Twitter Direct Message", "private"),
        ("peer_id._", "PeerChannel", "PeerUser", "private"),
        ("audience", "Teachers", "Friends", "private"),
        ("visibility", "home", "specified", "private"),
        ("delete_at", "0", "1684281600000", "deleted"),
        ("isSpam", "false", "true", "deleted"),
        ("approved", "1", "spam", "deleted"),
        ("creator.bot_account", "false", "true", "bot"),
        ("msgtype", "m.text", "m.image", "not a post"),
        ("type", "Systematic review", "system_join_channel", "not a post"),
    ],
)
def test_each_tools_markers_for_reposts_bots_and_private_rows_are_recognised(
    tmp_path, heading, kept, marked, reason
):
    result = read(tmp_path, f"author,text,{heading}\nkit,mine,{kept}\nlou,other,{marked}\n", public=True)
    assert (result.texts, result.reasons) == (["mine"], [reason])


@pytest.mark.parametrize("row", ["+44 7700 900123,hello", "Sam,<Media omitted>"])
def test_a_messengers_table_is_asked_about(tmp_path, row):
    with pytest.raises(UnknownAudienceError):
        read(tmp_path, f"author,message\nLou,hello\n{row}\n")


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Page Created,Post Created", "2011-01-01,2023-05-17 10:00"),
        ("query_time,created_time", "2025-01-01,2023-05-17 10:00"),
        ("create_at", "1684317600000"),
        ("origin_server_ts", "1684317600000"),
        ("date", "2023-05-17 12:00:00 +0200 CEST"),
        ("date", "2023-05-17T12:00:00+02:00[Europe/Oslo]"),
        ("date", "10:00 AM - 17 May 2023"),
    ],
)
def test_the_posts_own_date(tmp_path, headings, cells):
    (post,) = read(tmp_path, f"author,text,{headings}\nkit,mine,{cells}\n").posts
    assert post.created_at.isoformat() == "2023-05-17T10:00:00+00:00"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ('"@lou: Theirs" Mine', ["Mine"]),
        ("Mine <q>Theirs</q>", ["Mine"]),
        ("```quote\nTheirs\n```\nMine", ["Mine"]),
        ("Mine\nFrom: Lou\nSent: Monday\n\nTheirs", ["Mine"]),
        ("MT @lou: Theirs", []),
        ("RT: @lou Theirs", []),
        ("Comment removed by moderator", []),
    ],
)
def test_other_peoples_words_are_dropped(tmp_path, text, kept):
    assert read(tmp_path, [{"author": "kit", "text": text}]).texts == kept


def test_json_that_is_too_deep_to_search_gets_a_clear_error(tmp_path):
    with pytest.raises(MusterError, match="nested"):
        read(tmp_path, '{"a":' * 700 + '[{"author": "kit", "text": "mine"}]' + "}" * 700)


MESSAGES = [{"from": "kit", "content": "hello"}] * 2


def test_skypes_conversations_are_asked_about(tmp_path):
    with pytest.raises(UnknownAudienceError):
        read(tmp_path, {"conversations": [{"id": "8:lou", "MessageList": MESSAGES}]})


@pytest.mark.parametrize(
    ("name", "content"), [("export.json", {"dms": MESSAGES}), ("Direct_Messages.json", MESSAGES)]
)
def test_what_is_named_as_direct_messages_is_refused(tmp_path, name, content):
    with pytest.raises(MusterError, match="private conversation"):
        read(tmp_path, content, name, public=True)
