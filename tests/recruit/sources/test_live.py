import json
import time
from email.utils import formatdate

import pytest

from muster.errors import MusterError
from muster.network import outbound
from recruit.sources.live import bluesky, direct_posts, mastodon
from tests.muster.loopback import sealed_server
from tests.recruit.sources.helpers import Result, skeet, status

SECRET = "made-up-secret"
TAG, STATUSES = "/api/v1/timelines/tag/birds", "/api/v1/accounts/{}/statuses"
LOGIN = bluesky.Login("me.test", SECRET)


@pytest.fixture
def server(monkeypatch):
    with sealed_server(monkeypatch) as server, outbound.session(allow_private=True, retries=0) as http:
        server.http, server.waits = http, []
        yield server


def gathered(pages):
    return Result(record for page in pages for record in page.records)


def failing(respond, failures):
    """`failures` maps a request's number to the reply that it gets instead."""
    numbers = iter(range(1000))
    return lambda request: failures[n] if (n := next(numbers)) in failures else respond(request)


def instance(request):
    pages = {
        TAG: [[status(1), status(2, "shy", {"noindex": True})], [status(3, "bob"), status(4, "gone")], []],
        STATUSES.format("ann"): [[status(5)], [status(6)], []],
        STATUSES.format("bob"): [[status(7, "bob")], []],
    }.get(request.path)
    if pages is None:
        return 410, {"error": "Gone"}, {}
    number = int(request.query.get("max_id", [0])[0])
    link = (
        f'<https://elsewhere.test/x?max_id={number + 1}>; rel="next", <https://e.test/?min_id=1>; rel="prev"'
    )
    return 200, pages[number], {"Link": link} if pages[number] else {}


def toots(server, max_posts=100, **options):
    options.setdefault("wait", server.waits.append)
    return mastodon.fetch(server.http, server.url, ["#Birds"], max_posts=max_posts, token=SECRET, **options)


def test_mastodon_follows_every_page_and_every_willing_author(server):
    server.respond = instance
    result = gathered(toots(server))
    assert sorted(result.texts) == [f"post {n}" for n in (1, 3, 4, 5, 6, 7)]
    assert result.reasons == ["opted out", "deleted"]
    assert not any("shy" in request.path for request in server.requests)
    assert set(server.dialled) == {"127.0.0.1"}


def test_the_bound_on_posts_is_exact(server):
    server.respond = instance
    assert gathered(toots(server, max_posts=3)).texts == ["post 1", "post 5", "post 3"]
    assert len(server.requests) == 3


@pytest.mark.parametrize("failure", [(500, {"error": SECRET}, {}), (200, b"<html>", {}), None])
@pytest.mark.parametrize("request_number", [1, 2, 5])
def test_a_failed_fetch_resumes_with_nothing_lost_or_repeated(server, failure, request_number):
    server.respond = instance
    expected, pages = gathered(toots(server)).posts, []
    server.respond = failing(instance, {request_number: failure})
    with pytest.raises(MusterError) as caught:
        pages.extend(toots(server))
    stored = json.dumps(pages[-1].cursor)
    assert SECRET not in stored + str(caught.value)
    assert gathered([*pages, *toots(server, cursor=json.loads(stored))]).posts == expected


@pytest.mark.parametrize(
    ("code", "headers", "seconds"),
    [
        (429, lambda later: {"Retry-After": 7200}, 7200),
        (429, lambda later: {"ratelimit-reset": int(later)}, 7200),
        (429, lambda later: {}, 60),
        (200, lambda later: {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": formatdate(later)}, 7200),
    ],
)
def test_rate_limits_are_waited_out(server, code, headers, seconds):
    server.respond = failing(instance, {1: (code, [], headers(time.time() + 7200))})
    assert "post 7" in gathered(toots(server)).texts
    assert server.waits == [pytest.approx(seconds, rel=0.1)]


def test_a_rate_limit_wait_can_be_cancelled_and_is_not_endless(server):
    def cancel(seconds):
        raise InterruptedError

    server.respond = lambda request: (429, {}, {})
    with pytest.raises(InterruptedError):
        list(toots(server, wait=cancel))
    with pytest.raises(MusterError, match="rate limit"):
        list(toots(server))


def test_a_users_server_cannot_be_private(server):
    with pytest.raises(outbound.PrivateAddressError):
        list(mastodon.fetch(outbound.session(), server.url, ["birds"], max_posts=1, wait=print))


@pytest.mark.parametrize(
    ("address", "token"), [(f"https://me:{SECRET}@x.test", ""), ("x.test", f"{SECRET}\nx")]
)
def test_a_mistyped_credential_is_not_repeated(server, address, token):
    with pytest.raises(MusterError) as caught:
        mastodon.fetch(server.http, address, ["birds"], max_posts=1, wait=print, token=token)
    assert SECRET not in str(caught.value)


@pytest.mark.parametrize("reply", [(200, [], {}), (422, {"error": "This method requires a user"}, {})])
def test_closed_hashtag_feeds_are_an_error_and_leave_no_place_to_resume_from(server, reply):
    server.respond, pages = lambda request: reply, []
    with pytest.raises(MusterError, match=r"no posts under #owls.* may be closed"):
        pages.extend(mastodon.fetch(server.http, server.url, ["owls", "birds"], max_posts=9, wait=print))
    assert pages == []


def test_one_empty_hashtag_among_others_is_reported(server):
    server.respond = failing(instance, {0: (200, [], {})})
    result = gathered(mastodon.fetch(server.http, server.url, ["owls", "birds"], max_posts=99, wait=print))
    assert (result.reasons[0], len(result.texts)) == ("empty feed", 6)


def test_a_direct_post_mentions_its_recipient_alone(server):
    server.respond = lambda request: (200, {"id": "9", "mentions": [{}]}, {})
    account = direct_posts.Account(server.http, server.url, SECRET)
    account.send("@ann@birds.test", "Ask @eve@x.test: https://m.test/@a", idempotency_key="k1")
    assert server.requests[0].headers["Idempotency-Key"] == "k1"
    assert json.loads(server.requests[0].body) == {
        "status": "@ann@birds.test Ask @\u2060eve@x.test: https://m.test/@a",
        "visibility": "direct",
    }


def appview(request):
    def person(name):
        user = name.removeprefix("did:plc:").removesuffix(".test")
        return skeet(0, user)["author"] | {"description": "#nobot" if user == "shy" else "Birds"}

    number, actor = int(request.query.get("cursor", [0])[0]), request.query.get("actor", [""])[0]
    more = {"cursor": str(number + 1)} if number < 2 else {}
    match request.path.rpartition(".")[2]:
        case "createSession" if json.loads(request.body)["password"] == SECRET:
            return 200, {"accessJwt": "jwt"}, {}
        case "getProfile":
            return (
                (400, {"error": "InvalidRequest"}, {}) if actor == "gone.test" else (200, person(actor), {})
            )
        case "getProfiles":
            return 200, {"profiles": list(map(person, request.query["actors"]))}, {}
        case "getAuthorFeed":
            return 200, {"feed": [[{"post": skeet(1)}], [], [{"post": skeet(2)}]][number], **more}, {}
        case "searchPosts" if request.headers["Authorization"] == "Bearer jwt":
            hidden = [skeet(4, "shy"), skeet(5, "cy", ["!no-unauthenticated"])]
            return 200, {"posts": [[skeet(3, "bob")], hidden, [skeet(6, "bob")]][number], **more}, {}
    return 401, {"error": "AuthenticationRequired"}, {}


def skeets(server, **options):
    return bluesky.fetch(server.http, server=server.url, max_posts=100, wait=server.waits.append, **options)


def test_bluesky_accounts_are_paged_past_an_empty_page(server):
    server.respond = appview
    result = gathered(
        skeets(server, accounts=["https://bsky.app/profile/ann.test", "@shy.test", "gone.test"])
    )
    assert (result.texts, result.reasons) == (["post 1", "post 2"], ["opted out", "deleted"])
    assert result.opted_out == {"did:plc:shy"}


def test_bluesky_search_honours_labels_and_bios_and_outlives_its_token(server):
    server.respond = failing(appview, {3: (400, {"error": "ExpiredToken"}, {})})
    pages = list(skeets(server, query="birds", login=LOGIN))
    result = gathered(pages)
    assert (result.texts, result.opted_out) == (["post 3", "post 6"], {"did:plc:shy", "did:plc:cy"})
    assert sum(request.method == "POST" for request in server.requests) == 2
    assert SECRET not in repr((pages, LOGIN))
    assert gathered(skeets(server, query="birds", login=LOGIN, cursor=pages[1].cursor)).texts == ["post 6"]


@pytest.mark.parametrize(
    ("login", "message"), [(None, "needs a handle"), (bluesky.Login("me", "x"), "not accept")]
)
def test_bluesky_search_needs_a_good_login(server, login, message):
    server.respond = appview
    with pytest.raises(MusterError, match=message):
        list(skeets(server, query="birds", login=login))
