"""Real exports. Each expected count comes from the file by the plainest means."""

import bz2
import gzip
import json
import re
import zipfile
from xml.etree import ElementTree

import pytest

from benchmarks.common import DATA
from recruit.sources import read_sources
from tests.recruit.sources.helpers import Result

pytestmark = pytest.mark.realdata
EXPORTS = DATA / "exports"


def load(name):
    return json.loads((EXPORTS / name).read_bytes())


def check(names, items, keep):
    """Every item is accounted for, and those kept are the ones that `keep` picks."""
    result = Result(read_sources(EXPORTS / name for name in names.split()))
    assert len(result.posts) == sum(map(bool, map(keep, items))) > 0
    assert len(result.posts) + len(result.skipped) == len(items)
    assert len({post.id for post in result.posts}) == len(result.posts)
    assert all(post.created_at for post in result.posts)
    assert "bad row" not in result.reasons
    assert not any(re.search(r"</p>|<a href|&quot;|&#39;", text) for text in result.texts)
    return result


def test_x_archive():
    tweets = json.loads((EXPORTS / "twitter_archive/tweets.js").read_bytes().partition(b"=")[2])
    names = "twitter_archive/tweets.js twitter_archive/account.js"
    result = check(names, tweets, lambda item: not item["tweet"]["full_text"].startswith("RT @"))
    assert {post.author for post in result.posts} == {result.profiles[0].author}


def test_twitter_v1():
    name = "twitter_api/v1_statuses.json"
    result = check(name, load(name), lambda tweet: "retweeted_status" not in tweet)
    assert {post.id for post in result.posts} <= {tweet["id_str"] for tweet in load(name)}


@pytest.mark.parametrize("name", ["twitter_api/v2_twarc2_flat.jsonl", "twitter_api/v2_twarc2_page.jsonl"])
def test_twitter_v2(name):
    values = map(json.loads, (EXPORTS / name).read_bytes().splitlines())
    tweets = [tweet for value in values for tweet in value.get("data", [value])]
    check(name, tweets, lambda t: all(r["type"] != "retweeted" for r in t.get("referenced_tweets", [])))


@pytest.mark.parametrize("name", ["mastodon/api_timeline_tag.json", "mastodon/api_account_statuses.json"])
def test_mastodon_api(name, tmp_path):
    def is_listed(account):
        return not account.get("noindex") and False not in (account["discoverable"], account.get("indexable"))

    # Most of these accounts are not listed, so each status also comes from a copy that is.
    flags = {"discoverable": True, "indexable": True, "noindex": False}
    statuses = load(name)
    statuses += [each | {"uri": f"{each['uri']}/2", "account": each["account"] | flags} for each in statuses]
    (tmp_path / "both.json").write_text(json.dumps(statuses))
    check(
        str(tmp_path / "both.json"), statuses, lambda each: not each["reblog"] and is_listed(each["account"])
    )


def test_mastodon_outbox():
    name = "mastodon/outbox.json"
    check(name, load(name)["orderedItems"], lambda activity: activity["type"] == "Create")


def test_bluesky():
    feed, search = "bluesky/getAuthorFeed.json", "bluesky/searchPosts.json"
    check(feed, load(feed)["feed"], lambda item: "reason" not in item)
    check(search, load(search)["posts"], lambda post: "!no-unauthenticated" not in str(post["author"]))


@pytest.mark.parametrize("name", ["RC_2006-01.bz2", "RS_2006-01.bz2", "pushshift_api_comments.json"])
def test_reddit(name):
    def keep(item):
        text = item.get("title") or item["body"]
        own_lines = [line for line in text.split("\n") if line.strip() and not line.startswith(("&gt;", ">"))]
        gone = item["author"] in ("[deleted]", "AutoModerator") or text in ("[deleted]", "[removed]")
        return own_lines and not gone

    content = (EXPORTS / "reddit" / name).read_bytes()
    packed = name.endswith("bz2")
    items = (
        list(map(json.loads, bz2.decompress(content).splitlines())) if packed else json.loads(content)["data"]
    )
    check(f"reddit/{name}", items, keep)


@pytest.mark.parametrize("names", ["coffee/Posts.xml stackexchange/coffee/Users.xml", "beer/Posts.xml.gz"])
def test_stack_exchange(names):
    path = EXPORTS / "stackexchange" / names.split()[0]
    rows = ElementTree.fromstring(gzip.decompress(path.read_bytes()) if "gz" in names else path.read_bytes())
    result = check(
        f"stackexchange/{names}",
        rows,
        lambda r: r.get("PostTypeId") in "12" and int(r.get("OwnerUserId", 0)) > 0,
    )
    named = {profile.author for profile in result.profiles if profile.name}
    assert named == ({post.author for post in result.posts} if "Users" in names else set())


def test_slack():
    with zipfile.ZipFile(EXPORTS / "slack/export.zip") as archive:
        days = [json.loads(archive.read(name)) for name in archive.namelist() if "/20" in name]
    check("slack/export.zip", [message for day in days for message in day], lambda m: "subtype" not in m)


def test_discourse():
    def keep(post):
        return post["user_id"] > 0 and post["post_type"] == 1 and re.sub("<.*?>", "", post["cooked"]).strip()

    topic, latest = "discourse/topic.json", "discourse/posts_latest.json"
    check(topic, load(topic)["post_stream"]["posts"], keep)
    check(latest, load(latest)["latest_posts"], keep)


def test_dblp():
    text = (EXPORTS / "dblp/dblp.xml").read_text("latin-1")
    papers = re.findall("<incollection.*?</incollection>", text, re.DOTALL)
    places = [author for paper in papers for author in re.findall("<author", paper) or [None]]
    result = check("dblp/dblp.xml dblp/dblp.dtd", places, bool)
    assert any("ü" in post.author for post in result.posts)
