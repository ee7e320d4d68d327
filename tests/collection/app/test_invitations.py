import email
import email.policy
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.core.mail.backends.smtp import EmailBackend
from django.utils import timezone

from collection.models import Batch, Message
from collection.services.inviting import invitations
from collection.services.inviting.invitations import Mailing
from collection.services.workers import workers
from muster.errors import MusterError
from muster.jobs import services as jobs
from muster.jobs.models import Job
from tests.collection.campaigning import crowd_of, fresh, start
from tests.conftest import run_jobs
from tests.processes import PATIENCE, free_port


class Mailbox:
    def __init__(self):
        self.letters, self.refused, self.hang_up = [], set(), False
        self.replies_to_sender = []

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        envelope.mail_from = address
        return self.replies_to_sender.pop(0) if self.replies_to_sender else "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address in self.refused:
            return f"550 No {address} here"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.letters.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        if self.hang_up:
            server.transport.abort()
        return "250 OK"

    @property
    def recipients(self):
        return [letter["To"] for letter in self.letters]


@pytest.fixture
def mailbox(settings):
    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), ready_timeout=PATIENCE)
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.MUSTER_CAN_MAIL = "127.0.0.1", server.port, True
    yield server.handler
    server.stop()


@pytest.fixture
def campaign(actor, settings):
    settings.MUSTER_URL = "https://muster.example"
    crowd = crowd_of(
        actor.workspace, 3, email="p{}@people.example", source="mastodon", handle="p{}@social.example"
    )
    return start(actor, crowd, title="Films\r\nBcc: everyone@people.example")


def queue(actor, campaign, **draft):
    draft = Mailing(**draft)
    return invitations.send(
        actor, fresh(campaign), draft, [w.pk for w in invitations.recipients(campaign, draft)]
    )


def send(actor, campaign, **draft):
    batch = queue(actor, campaign, **draft)
    run_jobs()
    return list(batch.messages.order_by("pk").values_list("state", flat=True))


def test_each_letter_says_why_and_how_to_opt_out(actor, campaign, mailbox):
    assert send(actor, campaign, note="It takes <five> minutes & no more.") == ["sent"] * 3
    worker, letter = campaign.workers.earliest("pk"), mailbox.letters[0]
    for expected in ("posts about westerns", "<five> minutes & no", worker.link, worker.stop_path):
        assert expected in letter.get_content()
    assert worker.stop_path in letter["List-Unsubscribe"]
    assert (letter["Subject"], letter["Bcc"]) == ("Invitation: Films Bcc: everyone@people.example", None)


def test_there_is_one_invitation_and_one_reminder_for_those_who_did_not_come(actor, campaign, mailbox):
    with pytest.raises(MusterError, match="Nobody"):
        send(actor, campaign, reminder=True)
    send(actor, campaign)
    came, left, _ = campaign.workers.order_by("pk")
    campaign.workers.filter(pk=came.pk).update(seen_at=timezone.now())
    workers.dismiss(left)
    assert send(actor, campaign, reminder=True) == ["sent"]
    for reminder in (False, True):
        with pytest.raises(MusterError, match="Nobody"):
            send(actor, campaign, reminder=reminder)
    assert mailbox.recipients[3:] == ["p2@people.example"]


def test_only_previewed_people_who_are_still_there_are_written_to(actor, campaign, mailbox):
    first, second, _ = campaign.workers.order_by("pk")
    invitations.send(actor, campaign, Mailing(), [first.pk, second.pk])
    workers.dismiss(second)
    run_jobs()
    assert mailbox.recipients == ["p0@people.example"]


def test_sending_is_throttled(actor, campaign, mailbox, settings, monkeypatch):
    now = timezone.now() + timedelta(days=1)  # Later than any time that a row takes by default.
    monkeypatch.setattr(timezone, "now", lambda: now)
    settings.MUSTER_MESSAGES_PER_MINUTE = 2
    assert send(actor, campaign) == ["sent", "sent", "queued"]
    now += timedelta(seconds=61)
    run_jobs()
    assert len(mailbox.letters) == 3


def test_a_refused_address_does_not_stop_the_rest_and_can_be_tried_again(actor, campaign, mailbox):
    mailbox.refused = {"p1@people.example"}
    assert send(actor, campaign) == ["sent", "failed", "sent"]
    assert "people.example" not in Message.objects.get(state="failed").error
    mailbox.refused = set()
    assert send(actor, campaign) == ["sent"]


def test_a_message_that_may_have_gone_is_never_sent_again(actor, campaign, mailbox):
    mailbox.hang_up = True
    assert send(actor, campaign) == ["uncertain", "failed", "failed"]
    mailbox.hang_up = False
    jobs.restart(Job.objects.filter(pk=Batch.objects.get().job_id))
    send(actor, campaign)
    assert sorted(mailbox.recipients) == [f"p{n}@people.example" for n in range(3)]


def test_links_to_loopback_are_never_sent(actor, campaign, mailbox, settings):
    settings.MUSTER_URL = "http://localhost:8000"
    with pytest.raises(MusterError, match="only this machine"):
        send(actor, campaign)


def test_without_a_mail_server_nothing_pretends_to_be_sent(actor, campaign):
    with pytest.raises(MusterError, match="EMAIL_URL"):
        send(actor, campaign)


def test_somebody_who_opts_out_while_the_server_is_being_reached_gets_nothing(
    actor, campaign, mailbox, monkeypatch
):
    connect = EmailBackend.open

    def connect_slowly(backend):
        workers.opt_out(campaign.workers.earliest("pk"))
        return connect(backend)

    monkeypatch.setattr(EmailBackend, "open", connect_slowly)
    assert send(actor, campaign) == ["failed", "sent", "sent"]
    assert "p0@people.example" not in mailbox.recipients


def test_somebody_who_comes_before_their_reminder_goes_gets_none(actor, campaign, mailbox):
    send(actor, campaign)
    queue(actor, campaign, reminder=True)
    campaign.workers.filter(pk=campaign.workers.earliest("pk").pk).update(seen_at=timezone.now())
    run_jobs()
    assert mailbox.recipients[3:] == ["p1@people.example", "p2@people.example"]


def test_a_busy_mail_server_is_tried_again_later_and_one_that_refuses_the_sender_is_not(
    actor, campaign, mailbox
):
    mailbox.replies_to_sender = ["451 Slow down", "250 OK", "530 Sign in first"]
    assert send(actor, campaign) == ["queued"] * 3
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert mailbox.recipients == ["p0@people.example"]
    assert "code 530" in Batch.objects.get().job.error
