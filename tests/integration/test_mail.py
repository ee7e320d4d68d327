import pytest

from collection.services.inviting import invitations
from tests.collection.campaigning import crowd_of, fresh, start
from tests.conftest import run_jobs
from tests.integration.peers import PASSWORD, USER, mail_server

pytestmark = pytest.mark.parametrize("starttls", [True, False], ids=["STARTTLS", "TLS from the start"])


@pytest.fixture
def invite(actor, settings, starttls):
    """Invites two people through a server, and gives the job's error and the messages' states."""

    def send(server, password=PASSWORD):
        settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
        settings.EMAIL_BACKEND = "muster.network.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = USER, password
        settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL = starttls, not starttls
        campaign = start(actor, crowd_of(actor.workspace, 2, email="p{}@people.example"))
        everyone = list(campaign.workers.values_list("pk", flat=True))
        batch = invitations.send(actor, campaign, invitations.Mailing(), everyone)
        run_jobs()
        return fresh(batch.job).error, list(batch.messages.values_list("state", flat=True))

    return send


def test_mail_goes_over_tls_after_signing_in(invite, tls, starttls):
    with mail_server(tls.authority.issue_cert("127.0.0.1"), starttls=starttls) as server:
        assert invite(server) == ("", ["sent", "sent"])
    assert [letter["To"] for letter in server.letters] == ["p0@people.example", "p1@people.example"]


def test_a_wrong_password_sends_nothing_and_is_reported(invite, tls, starttls):
    with mail_server(tls.authority.issue_cert("127.0.0.1"), starttls=starttls) as server:
        error, states = invite(server, "wrong")
    assert ("535" in error, states, server.letters) == (True, ["failed", "failed"], [])


def test_a_server_with_a_bad_certificate_never_sees_the_password(invite, bad_certificate, starttls):
    with mail_server(bad_certificate, starttls=starttls) as server:
        error, states = invite(server)
    assert ("CERTIFICATE_VERIFY_FAILED" in error, states, server.sign_ins) == (True, ["failed", "failed"], [])
