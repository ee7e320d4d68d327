"""An invitation's words, and the two ways of carrying them."""

import smtplib
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from django.conf import settings
from django.core import mail
from django.db.models import Q
from django.template.loader import render_to_string

from collection.models import Batch, Message, Worker
from muster import outbound
from muster.errors import MusterError
from muster.sealing import unseal
from muster.web.addresses import site_url
from recruit.models import Person
from recruit.sources.live import mastodon

Post = Callable[[Message], None]

REACHABLE: dict[str, Q] = {
    Batch.Channel.EMAIL: Q(person__email__contains="@"),
    Batch.Channel.MASTODON: Q(person__source="mastodon", person__handle__contains="@"),
}


class NotSentError(Exception):
    """The message certainly did not reach anybody, so it may be tried again."""


def person_of(worker: Worker) -> Person:
    if worker.person is None:
        raise NotSentError("They are no longer in the pool.")
    return worker.person


def subject(worker: Worker, *, reminder: bool) -> str:
    # A header is one line, whatever the requester typed.
    return " ".join(f"{'Reminder' if reminder else 'Invitation'}: {worker.campaign.title}".split())


def body(worker: Worker, note: str, *, reminder: bool) -> str:
    context = {"campaign": worker.campaign, "worker": worker, "stop_link": site_url(worker.stop_path)}
    return render_to_string(
        "collection/invitation.txt", context | {"note": note, "reminder": reminder}
    ).strip()


@contextmanager
def by_mail(batch: Batch) -> Iterator[Post]:
    connection = mail.get_connection()
    try:
        connection.open()
    except OSError as error:
        raise MusterError(f"The mail server cannot be reached, or refused to sign us in: {error}") from error

    def post(message: Message) -> None:
        worker = message.worker
        headers = {
            "List-Unsubscribe": f"<{site_url(worker.stop_path)}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        }
        text = body(worker, batch.note, reminder=batch.reminder)
        to = [person_of(worker).email]
        letter = mail.EmailMessage(subject(worker, reminder=batch.reminder), text, to=to, headers=headers)
        # The server's own words may quote the address, which must not outlive an erasure.
        try:
            if not connection.send_messages([letter]):
                raise NotSentError("They no longer have an address.")
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPNotSupportedError, ValueError):
            raise NotSentError("The address was refused.") from None
        except smtplib.SMTPResponseException as error:
            raise NotSentError(f"The mail server refused it, with code {error.smtp_code}.") from None

    try:
        yield post
    finally:
        with suppress(OSError):
            connection.close()


@contextmanager
def by_mastodon(batch: Batch) -> Iterator[Post]:
    token = unseal(batch.sealed_token)

    def post(message: Message) -> None:
        worker = message.worker
        text = body(worker, batch.note, reminder=batch.reminder)
        handle, key = person_of(worker).handle, f"{worker.pseudonym}-{message.pk}"
        try:
            mastodon.send_direct_post(
                http, batch.server, token, handle, text, idempotency_key=key, wait=time.sleep
            )
        except mastodon.MaybeSentError as error:
            raise OSError from error
        except MusterError as error:
            raise NotSentError(str(error).replace(handle, "…")) from None

    with outbound.session(
        settings.MUSTER_CONTACT, allow_private=settings.MUSTER_ALLOW_PRIVATE_ADDRESSES
    ) as http:
        yield post


def courier(batch: Batch) -> AbstractContextManager[Post]:
    return by_mastodon(batch) if batch.channel == Batch.Channel.MASTODON else by_mail(batch)
