import io
import json
import threading

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection

from muster.errors import MusterError
from muster.jobs import services as jobs
from recruit.models import Fetch, FetchedRecord, Import, Pool, Post
from recruit.services.imports import fetching
from tests.conftest import run_jobs
from tests.muster.loopback import sealed_server
from tests.recruit.app.community import assert_consistent
from tests.recruit.sources.helpers import skeet
from tests.recruit.sources.test_live import SECRET, failing, instance

EVERY_POST = [f"post {n}" for n in (1, 3, 4, 5, 6, 7)]
REFUSAL = 401, {"error": SECRET}, {}


@pytest.fixture
def server(monkeypatch, settings):
    settings.MUSTER_ALLOW_PRIVATE_ADDRESSES = True
    with sealed_server(monkeypatch) as server:
        server.respond = instance
        yield server


def start(actor, server):
    return fetching.start(actor, "Birds", fetching.FetchRequest("mastodon", server.url, ["birds"]), SECRET)


def texts():
    return sorted(Post.objects.values_list("text", flat=True))


def test_a_fetch_fills_a_pool_and_then_forgets_its_credential(actor, server):
    origin = start(actor, server)
    run_jobs()
    origin.refresh_from_db()
    assert (origin.state, origin.skipped, texts()) == ("done", 2, EVERY_POST)
    assert server.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
    assert not Fetch.objects.exists()
    assert not FetchedRecord.objects.exists()
    assert_consistent(origin.pool)


def test_a_failed_fetch_keeps_what_it_had_and_resumes(actor, server, owner_client, caplog):
    server.respond = failing(instance, {2: REFUSAL})
    origin = start(actor, server)
    run_jobs()
    assert texts() == ["post 1", "post 5"]
    page = owner_client.get(origin.get_absolute_url()).text
    assert "Fetch the rest" in page
    stored = str([list(model.objects.values()) for model in apps.get_models()])
    assert SECRET not in stored + page + caplog.text

    jobs.retry(actor, Fetch.objects.get().job)
    run_jobs()
    assert texts() == EVERY_POST
    assert [each.added for each in Import.objects.order_by("pk")] == [2, 4]
    assert (
        sum(request.path.endswith("birds") and not request.query.get("max_id") for request in server.requests)
        == 1
    )


@pytest.mark.parametrize(("reply", "error"), [(REFUSAL, "HTTP 401"), ((200, [], {}), "may be closed")])
def test_a_fetch_that_gets_nothing_leaves_no_pool(actor, server, reply, error):
    server.respond = lambda request: reply
    origin = start(actor, server)
    run_jobs()
    origin.refresh_from_db()
    assert error in origin.error
    assert not Pool.objects.exists()


def test_a_bad_request_is_refused_before_anything_is_queued(actor, server):
    with pytest.raises(MusterError, match="hashtags"):
        fetching.start(actor, "Birds", fetching.FetchRequest("mastodon", server.url, []))
    assert not Pool.objects.exists()


def test_bluesky(actor, server):
    def respond(request):
        feed = {"feed": [{"post": skeet(1)}, {"post": skeet(2)}]}
        return 200, feed if request.path.endswith("Feed") else skeet(1)["author"], {}

    server.respond = respond
    fetching.start(actor, "Sky", fetching.FetchRequest("bluesky", server.url, accounts=["ann.test"]))
    run_jobs()
    assert texts() == ["post 1", "post 2"]


def test_the_command_resumes(db, server):
    server.respond, output = failing(instance, {2: REFUSAL}), io.StringIO()
    with pytest.raises(CommandError, match="--resume"):
        call_command("fetch", "mastodon", pool="Birds", server=server.url, hashtag=["birds"])
    call_command("fetch", "mastodon", "--resume", "--json", pool="Birds", stdout=output)
    assert json.loads(output.getvalue())["posts"] == len(EVERY_POST)


@pytest.mark.django_db(transaction=True)
def test_cancelling_does_not_wait_for_a_hanging_server(actor, server):
    origin, over = start(actor, server), threading.Event()

    def cancel_and_hang(request):
        jobs.cancel(actor, origin.job)
        connection.close()
        over.wait()

    server.respond = cancel_and_hang
    try:
        run_jobs()
    finally:
        over.set()
    origin.refresh_from_db()
    assert (origin.state, origin.job.state, origin.job.error) == ("cancelled", "cancelled", "")
    assert len(server.requests) == 1
