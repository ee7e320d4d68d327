"""Invitations on Mastodon, against a server on loopback."""

import json
from datetime import timedelta
from email.utils import formatdate

import pytest
from django.utils import timezone

from collection.models import Batch, Message
from collection.services.inviting import invitations
from collection.services.inviting.invitations import Mailing
from collection.services.workers import workers
from muster.api import keys
from muster.errors import MusterError
from muster.jobs import services as jobs
from muster.jobs.models import Job
from recruit.services.people import erasure
from recruit.sources.live import direct_posts
from tests.collection.campaigning import crowd_of, fresh, start
from tests.conftest import run_jobs
from tests.muster.loopback import sealed_server

ACCEPTED = 200, {"id": "1", "mentions": [{}]}, {}
BUSY = 429, {}, {"Retry-After": 7200}
EVERYBODY = [f"@p{number}@social.example" for number in range(3)]


@pytest.fixture
def server(monkeypatch, settings):
    """It gives posts its `replies` in turn, and then accepts them. `delivered` has those that it accepted."""

    def respond(request):
        if request.method == "GET":
            return server.about.get(request.path, (404, {}, {}))
        server.posts.append(post := json.loads(request.body))
        reply = server.replies.pop(0) if server.replies else ACCEPTED
        if reply and reply[0] == 200:
            server.delivered.append(post["status"].split()[0])
        return reply

    settings.MUSTER_ALLOW_PRIVATE_ADDRESSES = True
    with sealed_server(monkeypatch) as server:
        server.respond, server.about = respond, {}
        server.replies, server.posts, server.delivered = [], [], []
        yield server


@pytest.fixture
def campaign(actor, settings):
    settings.MUSTER_URL = "https://muster.example"
    return start(actor, crowd_of(actor.workspace, 3, source="mastodon", handle="p{}@social.example"))


@pytest.fixture
def send(actor, campaign, server):
    def queue_and_run(**fields):
        draft = Mailing("mastodon", server=server.url, token="hush", **fields)
        batch = invitations.send(actor, campaign, draft, campaign.workers.values_list("pk", flat=True))
        assert "hush" not in str([vars(fresh(batch)), vars(batch.job)])
        run_jobs()
        return fresh(batch)

    return queue_and_run


def states(batch):
    return list(batch.messages.order_by("pk").values_list("state", flat=True))


def end_the_wait():
    Job.objects.update(due_at=timezone.now())
    run_jobs()


def limit_posts_to(server, characters):
    server.about["/api/v2/instance"] = (
        200,
        {"configuration": {"statuses": {"max_characters": characters}}},
        {},
    )


def test_posts_are_direct_and_the_token_is_forgotten(send, server):
    batch = send()
    assert (server.delivered, {post["visibility"] for post in server.posts}) == (EVERYBODY, {"direct"})
    assert server.requests[-1].headers["Authorization"] == "Bearer hush"
    assert (states(batch), batch.sealed_token) == (["sent"] * 3, "")


def test_a_post_that_meets_the_rate_limit_waits_in_the_queue(send, server):
    server.replies, before = [ACCEPTED, BUSY], timezone.now()
    batch = send()
    assert (states(batch), batch.job.state) == (["sent", "queued", "queued"], "queued")
    assert batch.job.due_at >= before + timedelta(hours=2)
    assert "rate limit" in batch.job.activity
    end_the_wait()
    assert (states(batch), server.delivered) == (["sent"] * 3, EVERYBODY)


def test_no_post_is_tried_once_the_allowance_is_used_up(send, server):
    before = timezone.now()
    reset = formatdate((before + timedelta(hours=3)).timestamp())
    server.replies = [(*ACCEPTED[:2], {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset})]
    batch = send()
    assert (states(batch), len(server.posts)) == (["sent", "queued", "queued"], 1)
    assert batch.job.due_at > before + timedelta(hours=2)


@pytest.mark.parametrize(
    ("change", "delivered"),
    [
        (lambda actor, worker: workers.opt_out(worker), EVERYBODY[1:]),
        (lambda actor, worker: erasure.erase(actor, worker.person), EVERYBODY[1:]),
        (lambda actor, worker: workers.block(actor, worker), EVERYBODY[1:]),
        (lambda actor, worker: jobs.cancel(actor, Batch.objects.get().job), []),
        (lambda actor, worker: actor.workspace.campaigns.update(state="paused"), []),
    ],
    ids=["opted out", "erased", "blocked", "cancelled", "paused"],
)
def test_what_changes_during_the_wait_is_honoured(actor, campaign, send, server, change, delivered):
    server.replies = [BUSY]
    batch = send()
    change(actor, campaign.workers.earliest("pk"))
    end_the_wait()
    assert (server.delivered, states(batch)[0], fresh(batch).sealed_token) == (delivered, "failed", "")


def test_a_post_refused_as_its_batch_is_cancelled_can_go_in_the_next(actor, send, server, monkeypatch):
    def cancel_and_refuse(*arguments, **options):
        jobs.cancel(actor, Batch.objects.get().job)
        raise direct_posts.RateLimitedError(60)

    with monkeypatch.context() as patch:
        patch.setattr(direct_posts.Account, "send", cancel_and_refuse)
        assert states(send()) == ["failed"] * 3
    assert states(send()) == ["sent"] * 3


def test_a_rate_limit_that_never_lifts_ends_the_batch(send, server, monkeypatch):
    server.replies = [BUSY, BUSY]
    batch = send()
    tomorrow = timezone.now() + timedelta(hours=25)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    run_jobs()
    assert (states(batch), fresh(batch).sealed_token) == (["failed"] * 3, "")
    assert "for a day" in fresh(batch.job).error


@pytest.mark.parametrize(
    ("reply", "expected", "error"),
    [
        ((401, {}, {}), ["failed"] * 3, "access token"),
        ((403, {}, {}), ["failed"] * 3, "access token"),
        ((502, {}, {}), ["uncertain", "failed", "failed"], "may or may not"),
        (None, ["uncertain", "failed", "failed"], "may or may not"),
    ],
)
def test_a_fault_of_the_account_or_server_stops_the_batch_at_once(send, server, reply, expected, error):
    server.replies = [reply]
    batch = send()
    assert (states(batch), len(server.posts)) == (expected, 1)
    assert error in batch.job.error


def test_a_server_that_cannot_be_reached_has_sent_nothing(send, server):
    server.url = "unknown.test"
    batch = send()
    assert states(batch) == ["failed"] * 3
    assert "did not answer" in batch.job.error


@pytest.mark.parametrize("reply", [(422, {}, {}), (200, {"id": "1", "mentions": []}, {})])
def test_one_undeliverable_post_does_not_stop_the_rest(send, server, reply):
    server.replies = [reply]
    assert states(send()) == ["failed", "sent", "sent"]
    assert "p0" not in Message.objects.get(state="failed").error


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("", 0),
        ("👩‍👩‍👧 🇫🇮 e\u0301\r\n", 6),
        ("https://a.io", 23),
        (f"(See https://muster.example:8443/{'a' * 99}/?b=1_(c).)", 30),
        ("https://bücher.example/ü, and", 28),
        ("http://192.0.2.1/answer/0123456789/", 35),
        ("muster.example/answer/0123456789/", 33),
        ("@eve@x.test", 12),  # It is no longer a mention, and has gained a word joiner.
    ],
)
def test_length_is_counted_as_mastodon_counts_it(text, length):
    assert direct_posts.length(direct_posts.addressed("ann@a.long.name.test", text)) == len("@ann ") + length


def test_the_longest_post_of_the_batch_must_fit_the_servers_limit(actor, campaign, send, server):
    campaign.workers.filter(pk=campaign.workers.latest("pk").pk).update(chosen_for="westerns and noir")
    limit_posts_to(server, 1000)
    with pytest.raises(MusterError, match=r"allows 1,000\. Shorten the note by (\d+)") as refusal:
        send(note="a" * 1000)
    assert not Batch.objects.exists()
    room = 1000 - int(str(refusal.value).split()[-1].rstrip("."))
    with pytest.raises(MusterError, match=r"by 1\."):
        send(note="a" * (room + 1))
    send(note="a" * room)
    assert [direct_posts.length(post["status"]) for post in server.posts] == [991, 991, 1000]


@pytest.mark.parametrize(
    "about",
    [{"configuration": {"statuses": {"max_characters": 100}}}, {"max_toot_chars": 100}],
    ids=["Mastodon 3", "Pleroma"],
)
def test_other_servers_state_their_limit_elsewhere(send, server, about):
    server.about["/api/v1/instance"] = 200, about, {}
    with pytest.raises(MusterError, match=r"allows 100\. It is too long even without a note"):
        send()


def test_the_apis_preview_refuses_an_overlong_note_and_warns_of_filters(actor, campaign, server, client):
    headers = {"Authorization": f"Bearer {keys.create(actor, 'Inviter', 'editor')[1]}"}

    def preview(**draft):
        path, draft = f"/api/campaigns/{campaign.pk}/invitations/preview", {"note": "a" * 400, **draft}
        return client.post(path, {"channel": "mastodon", **draft}, "application/json", headers=headers)

    for unknown_limit in (preview(), preview(server=server.url)):
        assert (unknown_limit.status_code, unknown_limit.json()["field"]) == (400, "note")
    limit_posts_to(server, 5000)
    shown = preview(server=server.url).json()
    assert (len(shown["workers"]), "filters direct posts" in shown["notice"]) == (3, True)
    assert not server.posts
