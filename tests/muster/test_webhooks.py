import json
import re
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from muster.api import keys
from muster.jobs.models import Job
from muster.jobs.services import cancel, end, enqueue
from muster.webhooks import services, tasks
from muster.webhooks.deliveries import Delivery
from muster.webhooks.models import Event, Webhook
from muster.workspaces import team
from muster.workspaces.access import Actor, actor_for
from muster.workspaces.models import AuditEvent
from tests.conftest import run_jobs
from tests.processes import ROOT, free_port


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", 100)  # Only the status counts, so no body need follow.
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver(settings):
    settings.MUSTER_ALLOW_PRIVATE_ADDRESSES = True
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.statuses = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/s3cret-path"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def run_without_waiting():
    while Job.objects.filter(state="queued").update(due_at=timezone.now()):
        run_jobs()


def test_a_message_passes_the_check_in_the_docs(actor, receiver):
    _, secret = services.create(actor, receiver.url, Event.values)
    services.announce(actor.workspace, "value.dry", {"value": "Café", "spent": Decimal("1.10")})
    run_jobs()
    ((headers, body),) = receiver.received
    documented = {}
    exec(re.search(r"```python(.*?)```", (ROOT / "docs/teams.md").read_text(), re.DOTALL)[1], documented)
    assert documented["is_genuine"](secret, headers, body)
    assert not documented["is_genuine"](secret, headers, body + b" ")
    message = json.loads(body)
    assert (message["id"], message["type"]) == (headers["webhook-id"], "value.dry")
    assert message["data"] == {"value": "Café", "spent": "1.10"}
    assert secret[6:] not in str(Webhook.objects.values().get())


def test_only_wanted_committed_events_of_the_workspace_are_sent(actor, receiver, outsider):
    services.create(actor, receiver.url, ["job.ended", "campaign.completed"])
    services.announce(actor.workspace, "value.dry", {})
    services.announce(outsider.memberships.get().workspace, "campaign.completed", {})
    with transaction.atomic():
        services.announce(actor.workspace, "campaign.completed", {})
        transaction.set_rollback(True)
    cancel(actor, enqueue(actor, "any", "Housekeeping", {}, visible=False))
    cancel(actor, enqueue(actor, "any", "Import", {}))
    run_jobs()
    (data,) = (json.loads(body)["data"] for _, body in receiver.received)
    assert (data["title"], data["state"]) == ("Import", "cancelled")


def test_a_failure_is_sent_again_later_as_the_same_event(actor, receiver):
    receiver.statuses = [500, 302]
    services.ping(actor, services.create(actor, receiver.url, Event.values)[0])
    run_jobs()
    assert (len(receiver.received), Webhook.objects.get().error) == (
        1,
        "The receiver answered with status 500.",
    )
    run_without_waiting()
    assert (len(receiver.received), Webhook.objects.get().error) == (3, "")
    assert len({(headers["webhook-id"], body) for headers, body in receiver.received}) == 1


def test_a_receiver_that_stays_down_is_given_up_on_without_naming_it(actor, receiver, caplog):
    webhook, _ = services.create(actor, f"http://127.0.0.1:{free_port()}/s3cret-path", Event.values)
    services.ping(actor, webhook)
    run_without_waiting()
    job = Job.objects.values().get()
    assert (job["state"], job["attempt"]) == ("failed", len(tasks.WAITS) + 1)
    assert "s3cret" not in f"{job} {list(AuditEvent.objects.values())} {caplog.text}"
    assert "127.0.0.1" not in str(job), "Any member can read a job."


def test_a_private_address_is_refused_unless_the_operator_allows_it(actor, receiver, settings):
    settings.MUSTER_ALLOW_PRIVATE_ADDRESSES = False
    services.ping(actor, services.create(actor, receiver.url, Event.values)[0])
    run_jobs()
    assert (receiver.received, Job.objects.get().state) == ([], "failed")
    assert Webhook.objects.get().error.startswith("The receiver is not on the public internet")


def test_a_deleted_webhook_gets_nothing_more(actor, receiver):
    webhook, _ = services.create(actor, receiver.url, Event.values)
    services.ping(actor, webhook)
    services.delete(actor, webhook)
    run_jobs()
    assert (receiver.received, Job.objects.get().state) == ([], "done")


def test_a_waiting_message_is_shown_though_a_later_one_arrived_and_can_be_resent(
    actor, receiver, owner_client
):
    receiver.statuses = [500]
    webhook, _ = services.create(actor, receiver.url, Event.values)
    first, _ = services.ping(actor, webhook), services.ping(actor, webhook)
    run_jobs()
    summary = owner_client.get("/w/default/webhooks/").text
    assert ("1 waiting" in summary, "Delivered" in summary) == (True, False)
    deliveries = f"/w/default/webhooks/{webhook.pk}/"
    assert all(words in owner_client.get(deliveries).text for words in ("status 500", "Next try", "Resend"))

    for _ in range(2):  # While it waits, and after it has arrived.
        owner_client.post(f"{deliveries}deliveries/{first.pk}/resend/")
        run_jobs()
    delivery = Delivery.of(Job.objects.get(pk=first.pk))
    assert [bool(attempt.error) for attempt in delivery.attempts] == [True, False, False]
    assert [headers["webhook-id"] for headers, _ in receiver.received].count(delivery.message["id"]) == 3
    assert "Delivered" in owner_client.get("/w/default/webhooks/").text


@pytest.fixture
def colleague(workspace):
    user = User.objects.create_user("colleague@example.org")
    workspace.memberships.create(user=user, role="owner")
    return actor_for(user, workspace.slug)


DEPARTURES = {
    "leaves": team.leave,
    "steps down": lambda actor: team.change_role(actor, actor.membership, "editor"),
    "is switched off": lambda actor: User.objects.filter(username=actor.name).update(is_active=False),
    "is deleted": lambda actor: actor.membership.user.delete(),
}


@pytest.mark.parametrize("departure", DEPARTURES)
@pytest.mark.parametrize("by_key", [False, True])
def test_a_webhook_stops_with_its_owner_until_another_takes_it_over(
    actor, colleague, receiver, departure, by_key
):
    maker = keys.actor_for_key(keys.create(colleague, "Script", "owner")[1]) if by_key else colleague
    webhook, _ = services.create(maker, receiver.url, Event.values)
    services.announce(actor.workspace, "value.dry", {})
    DEPARTURES[departure](colleague)
    services.announce(actor.workspace, "value.dry", {})
    run_without_waiting()
    assert receiver.received == []

    services.take_over(actor, webhook)
    for delivery in services.deliveries_of(actor, webhook):
        services.resend(actor, webhook, delivery)
    run_jobs()
    assert len(receiver.received) == 2


def test_earlier_webhooks_get_their_owners_from_the_audit_trail(actor, colleague):
    first_key = keys.actor_for_key(keys.create(colleague, "First", "owner")[1])
    second_key = keys.actor_for_key(keys.create(first_key, "Second", "owner")[1])
    for number, maker in enumerate([actor, second_key, Actor.operator(actor.workspace), colleague]):
        services.create(maker, f"https://receiver.example/{number}", Event.values)
    AuditEvent.objects.latest("pk").delete()
    Webhook.objects.update(owner=None, needs_owner=False)
    import_module("muster.webhooks.migrations.0004_find_owners").find_owners(apps, None)
    found = [(each.owner and each.owner.username, each.active) for each in services.webhooks_of(actor)]
    assert found == [(actor.name, True), (colleague.name, True), (None, True), (None, False)]


def test_an_erased_job_error_is_left_out_of_waiting_deliveries(actor, receiver):
    services.create(actor, receiver.url, Event.values)
    erased, other = (enqueue(actor, "any", "Import", {}) for _ in range(2))
    for job in (erased, other):
        end(Job.objects.filter(pk=job.pk), "failed", error=f"{job.pk}.zip is cut short.")
    services.forget_error(erased)
    run_jobs()
    errors = [json.loads(body)["data"]["error"] for _, body in receiver.received]
    assert errors == ["", f"{other.pk}.zip is cut short."]
