import json
import threading
from http.server import HTTPServer

import pytest

from muster.webhooks import services
from muster.webhooks.models import Event, Webhook
from tests.conftest import run_jobs
from tests.integration.peers import server_context
from tests.muster.test_webhooks import Receiver


@pytest.fixture
def ping(actor, settings):
    """Pings a receiver that has this certificate, and gives what it got and the webhook's error."""
    settings.MUSTER_ALLOW_PRIVATE_ADDRESSES = True

    def send(certificate):
        with HTTPServer(("127.0.0.1", 0), Receiver) as server:
            server.socket = server_context(certificate).wrap_socket(server.socket, server_side=True)
            server.received, server.statuses = [], []
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            url = f"https://127.0.0.1:{server.server_port}/"
            services.ping(actor, services.create(actor, url, Event.values)[0])
            run_jobs()
            server.shutdown()
        return [json.loads(body)["type"] for _, body in server.received], Webhook.objects.get().error

    return send


def test_a_message_goes_over_https(ping, tls):
    assert ping(tls.authority.issue_cert("127.0.0.1")) == (["ping"], "")


def test_a_receiver_with_a_bad_certificate_gets_nothing(ping, bad_certificate):
    received, error = ping(bad_certificate)
    assert (received, "Check its certificate" in error) == ([], True)
