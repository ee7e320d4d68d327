"""What each network's files mean: whose words they are, and who may be imported."""

import json

import pytest

from muster.errors import MusterError
from recruit.sources import AuthorDetails, UnknownAudienceError
from tests.recruit.sources.helpers import WHEN, lines, read, read_files, read_zip, skeet, status

ACTOR = "https://birds.test/users/ann"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


def script(kind, items):
    return f"window.YTD.{kind}.part0 = {json.dumps(items)}"


X_FILES = {
    "tweets.js": script("tweets", [{"tweet": {"id_str": "1", "full_text": "a &amp; b"}}]),
    "tweets-part1.js": script("tweets", [{"tweet": {"id_str": "2", "full_text": "RT @bob: c"}}]),
    "account.js": script(
        "account", [{"account": {"accountId": "7", "username": "ann", "email": "a@x.test"}}]
    ),
    "deleted-tweets.js": script("deleted_tweets", [{"tweet": {"id_str": "3", "full_text": "regret"}}]),
    "direct-messages.js": script("direct_messages", [{"dmConversation": {"text": "secret"}}]),
}


def test_an_x_archive_gives_only_its_owners_tweets(tmp_path):
    packed = {f"data/{name}": content for name, content in X_FILES.items()} | {"Your archive.html": "<html>"}
    for result in (read_zip(tmp_path, packed), read_files(tmp_path, X_FILES)):
        assert [post[:4] for post in result.posts] == [("twitter", "7", "1", "a & b")]
        assert result.profiles == [AuthorDetails("twitter", "7", "", "ann", "https://x.com/ann", "a@x.test")]
        assert result.reasons == ["repost"]


@pytest.mark.parametrize(
    ("name", "cause"), [("tweets.js", "account.js"), ("direct-messages.js", "no public")]
)
def test_part_of_an_x_archive_is_not_enough(tmp_path, name, cause):
    with pytest.raises(MusterError, match=cause):
        read(tmp_path, X_FILES[name], name)


def test_twitter_v1(tmp_path):
    tweet = {"id": 1.2e18, "id_str": "1", "text": "cut…", "user": {"id_str": "7", "screen_name": "ann"}}
    result = read(
        tmp_path,
        lines(
            tweet | {"extended_tweet": {"full_text": "whole"}, "quoted_status": tweet},
            tweet | {"retweeted_status": tweet},
            tweet | {"user": {"id_str": "8", "protected": True}},
            {"delete": {"status": {"id_str": "1"}}},
            {"type": "message_create", "message_create": {"message_data": {"text": "secret"}}},
        ),
    )
    assert result.texts == ["whole"]
    assert result.reasons == ["repost", "private", "not a post", "private"]


def test_twitter_v2_leaves_out_what_is_included_for_context(tmp_path):
    users = [{"id": "7", "username": "ann"}, {"id": "8", "username": "bob", "description": "#noindex"}]
    tweets = [{"id": key, "author_id": key, "text": f"by {key}"} for key in "789"]
    page = {"data": tweets[:2], "includes": {"users": users, "tweets": tweets[2:]}}
    result = read(tmp_path, lines(page, {"meta": {"result_count": 0}}))
    assert (result.texts, result.opted_out) == (["by 7"], {"8"})


def test_mastodon_statuses(tmp_path):
    nobot = '<p><a href="https://birds.test/tags/nobot">#<span>NoBot</span></a></p>'
    statuses = [
        status(1, content="<p>a &amp; b<br>#<span>c</span></p><p>d</p>", account={"indexable": None}),
        status(2, reblog=status(9, "bob")),
        status(3, visibility="direct"),
        status(4, visibility="private"),
        status(5, "bot", {"bot": True}),
        status(6, "cy", {"noindex": True}),
        status(7, "di", {"note": nobot}),
        status(8, "ed", {"indexable": False}),
        status(9, "flo", {"discoverable": False}),
        status(10, "gil", {"memorial": True}),
    ]
    result = read(tmp_path, statuses)
    assert [(post.author, post.text) for post in result.posts] == [(ACTOR, "a & b\n#c\nd")]
    assert result.reasons == ["repost", "private", "private", "bot", *["opted out"] * 5]
    assert result.profiles[0].handle == "ann@birds.test"
    assert len(result.opted_out) == 5


def test_a_column_mapping_does_not_let_private_posts_in(tmp_path):
    statuses = [status(1), status(2, "cy", {"noindex": True})]
    assert read(tmp_path, statuses, columns={"author": "account.id", "text": "content"}).texts == ["post 1"]


def test_a_mastodon_archive_is_the_same_person_as_in_the_api(tmp_path):
    def note(**audience):
        return {"type": "Create", "actor": ACTOR, "object": {"id": "n", "content": "<p>hi</p>", **audience}}

    boost = {"type": "Announce", "actor": ACTOR, "object": "https://birds.test/9"}
    outbox = {"orderedItems": [note(to=[PUBLIC]), note(cc=PUBLIC), note(to=[f"{ACTOR}/followers"]), boost]}
    result = read_zip(tmp_path, {"outbox.json": outbox, "actor.json": {"name": "Ann"}, "likes.json": {}})
    assert ([post.author for post in result.posts], result.reasons) == ([ACTOR] * 2, ["private", "repost"])
    assert result.profiles[0].name == "Ann"
    for actor in ({"summary": "#noarchive"}, {"indexable": False}):
        result = read_zip(tmp_path, {"outbox.json": outbox, "actor.json": actor})
        assert (result.posts, result.opted_out) == ([], {ACTOR})


def test_a_bluesky_feed(tmp_path):
    feed = [
        {"post": skeet(1), "reply": {"parent": skeet(9, "bob")}},
        {"post": skeet(2), "reason": {"$type": "app.bsky.feed.defs#reasonPin"}},
        {"post": skeet(3, "bob"), "reason": {"$type": "app.bsky.feed.defs#reasonRepost"}},
        {"post": skeet(4, "cy", ["!no-unauthenticated"])},
        {"post": skeet(5, "di", ["bot"])},
    ]
    result = read(tmp_path, {"feed": feed})
    assert (result.texts, result.reasons) == (["post 1", "post 2"], ["repost", "opted out", "bot"])
    assert result.opted_out == {"did:plc:cy"}


def test_reddit(tmp_path):
    common = {"subreddit": "birds", "author": "ann", "created_utc": 1706788800, "id": "a"}
    items = [
        common | {"body": "&gt; their words\n\n**My** [reply](https://x.test/a_(b))"},
        common | {"title": "Wrens", "selftext": ""},
        common | {"title": "Eggs for sale", "selftext": "[removed]"},
        common | {"title": "Eggs for sale", "selftext": "", "removed_by_category": "moderator"},
        common | {"body": "[ Removed by Reddit ]"},
        common | {"body": "x", "author": "[deleted]"},
        common | {"body": "x", "author": "AutoModerator"},
        common | {"body": "x", "dest": "bob"},
    ]
    listing = {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": item} for item in items]}}
    for content in (lines(*items), listing):
        result = read(tmp_path, content)
        assert [(post.id, post.text) for post in result.posts] == [("t1_a", "My reply"), ("t3_a", "Wrens")]
        assert result.reasons == [*["deleted"] * 4, "bot", "private"]


def test_discourse(tmp_path):
    cooked = '<aside class="quote"><blockquote>theirs</blockquote></aside><p>mine</p>'
    post = {"id": 1, "user_id": 1, "username": "ann", "post_number": 1, "cooked": cooked, "created_at": WHEN}
    posts = [post, post | {"post_type": 4}, post | {"user_id": -1}, post | {"user_deleted": True}]
    topic = {"post_stream": {"posts": posts}, "title": "Wrens"}
    with pytest.raises(UnknownAudienceError):
        read(tmp_path, topic)
    assert read(tmp_path, topic, public=True).texts == ["Wrens\nmine"]
    result = read(tmp_path, topic | {"archetype": "regular"})
    assert (result.texts, result.reasons) == (["Wrens\nmine"], ["private", "bot", "deleted"])
    assert read(tmp_path, topic | {"archetype": "private_message"}, public=True).reasons == ["private"] * 4


def test_slack_reads_public_channels_only(tmp_path):
    def message(user, text="hi", **more):
        return {"type": "message", "user": user, "text": text, "ts": "1706788800.000100", **more}

    users = [
        {"id": "U1", "name": "ann", "profile": {"email": "ann@x.test"}},
        {"id": "U2", "name": "bob", "deleted": True},
        {"id": "U3", "is_bot": True},
    ]
    said = message("U1", "<@U2> see <https://x.test|this> in <#C1|birds> &lt;3")
    files = {
        "team/users.json": users,
        "team/channels.json": [{"name": "birds"}],
        "team/D01/2024-02-01.json": [message("U1", "secret")],
        "team/birds/2024-02-01.json": [
            said,
            message("U2"),
            message("U3"),
            message("U1", subtype="channel_join"),
        ],
    }
    result = read_zip(tmp_path, files)
    assert (result.texts, result.profiles[0].email) == (["@bob see this in #birds <3"], "ann@x.test")
    assert result.reasons == ["private", "deleted", "bot", "not a post"]
    with pytest.raises(MusterError, match="may be private"):
        read(tmp_path, [said], "2024-02-01.json")


def dump(first_date):
    return f"""<posts>
      <row Id="1" PostTypeId="1" OwnerUserId="4" CreationDate="{first_date}" Title="Why?"
           Body="&lt;p&gt;a &amp;amp; b&lt;/p&gt;" />
      <row Id="2" PostTypeId="2" Body="x" /><row Id="3" PostTypeId="2" OwnerUserId="-1" Body="x" />
      <row Id="4" PostTypeId="5" OwnerUserId="4" Body="x" /><row Id="5" />
    </posts>"""


def test_stack_exchange(tmp_path):
    users = '<users><row Id="4" DisplayName="Ann" /><row Id="5" DisplayName="Lurker" /></users>'
    result = read_files(tmp_path, {"Users.xml": users, "Posts.xml": dump(WHEN)})
    assert result.texts == ["Why?\na & b"]
    assert result.profiles == [AuthorDetails(result.posts[0].source, "4", "Ann")]
    assert [s[1:3] for s in result.skipped] == [(4, "deleted"), (4, "bot"), (5, "not a post"), (5, "bad row")]


def test_equal_ids_on_two_stack_exchange_sites_are_different_people(tmp_path):
    one, again, other = (read(tmp_path, dump(date)).posts[0].source for date in (WHEN, WHEN, "2020-01-01"))
    assert one == again != other
    assert read(tmp_path, dump(WHEN), network="Coffee").posts[0].source == "stackexchange:coffee"


def test_dblp_gives_each_author_the_title(tmp_path):
    content = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE dblp SYSTEM "dblp.dtd"><dblp>
      <article key="a/1"><author>J&ouml;rg A</author><author>Zoé B</author>
        <title>On <i>k</i>-Means.</title><year>2014</year></article>
      <www key="homepages/1"><author>Zoé B</author><title>Home Page</title></www></dblp>"""
    result = read(tmp_path, content.encode("latin-1"))
    assert [(p.author, p.text) for p in result.posts] == [("Jörg A", "On k-Means."), ("Zoé B", "On k-Means.")]
    assert result.posts[0].id != result.posts[1].id
    assert result.reasons == ["not a post"]
