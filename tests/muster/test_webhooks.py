import json
import re
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import transaction
from django.utils import timezone

from muster.jobs.models import Job
from muster.jobs.services import cancel, enqueue
from muster.webhooks import services, tasks
from muster.webhooks.models import Event, Webhook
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


def test_a_private_address_needs_the_operators_leave(actor, receiver, settings):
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
