"""An invitation's words, and the two ways of carrying them."""

import smtplib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

from django.conf import settings
from django.core import mail
from django.db.models import Q
from django.template.loader import render_to_string

from collection.models import Batch, Message, Worker
from muster.credentials import unseal
from muster.errors import MusterError
from muster.network import outbound
from muster.web.addresses import site_url
from recruit.models import Person
from recruit.sources.live import direct_posts

# Sends a message, and returns the seconds to leave before the next.
Post = Callable[[Message], float]

SMTP_PAUSE_SECONDS = 300
LOOK_UP_SECONDS = 5

REACHABLE: dict[str, Q] = {
    Batch.Channel.EMAIL: Q(person__email__contains="@"),
    Batch.Channel.MASTODON: Q(person__source="mastodon", person__handle__contains="@"),
}


class NotSentError(Exception):
    """The message certainly did not reach anybody, so it may be tried again."""


class SenderRefusedError(NotSentError):
    """The rest of the batch would fail in the same way."""


class BusyServerError(NotSentError):
    """The server asks for the message to be offered again after a pause."""

    def __init__(self, seconds: float) -> None:
        super().__init__("The server is not taking more messages for now.")
        self.seconds = seconds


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

    def post(message: Message) -> float:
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
            if 400 <= error.smtp_code < 500:
                raise BusyServerError(SMTP_PAUSE_SECONDS) from None
            refusal = SenderRefusedError if isinstance(error, smtplib.SMTPSenderRefused) else NotSentError
            raise refusal(f"The mail server refused it, with code {error.smtp_code}.") from None
        return 0

    try:
        yield post
    finally:
        with suppress(OSError):
            connection.close()


@contextmanager
def mastodon_account(server: str, token: str, timeout: float = 30) -> Iterator[direct_posts.Account]:
    # No retries: each attempt to send must follow a fresh look at the recipient's wishes.
    private = settings.MUSTER_ALLOW_PRIVATE_ADDRESSES
    with outbound.session(settings.MUSTER_CONTACT, allow_private=private, retries=0, timeout=timeout) as http:
        yield direct_posts.Account(http, server, token)


def check_post_length(
    workers: Sequence[Worker], note: str, *, reminder: bool, server: str, token: str
) -> None:
    """Refuse a note that would make any of these workers' direct posts too long for the server."""
    limit, rule = direct_posts.USUAL_LIMIT, "Mastodon usually allows"
    if server:
        with mastodon_account(server, token, LOOK_UP_SECONDS) as account:
            if own_limit := account.length_limit():
                limit, rule = own_limit, f"{account.host} allows"

    def longest(note: str) -> int:
        return max(
            direct_posts.length(
                direct_posts.addressed(person_of(each).handle, body(each, note, reminder=reminder))
            )
            for each in workers
        )

    if (length := longest(note)) <= limit:
        return
    fault = f"The longest post would have {length:,} characters, and {rule} {limit:,}."
    if longest("") > limit:
        raise MusterError(f"{fault} It is too long even without a note: shorten what the campaign asks for.")
    advice = "" if server else ", or name your server if it allows more"
    raise MusterError(f"{fault} Shorten the note by {length - limit:,}{advice}.", field="note")


@contextmanager
def by_mastodon(batch: Batch) -> Iterator[Post]:
    def post(message: Message) -> float:
        worker = message.worker
        text = body(worker, batch.note, reminder=batch.reminder)
        handle, key = person_of(worker).handle, f"{worker.pseudonym}-{message.pk}"
        try:
            return account.send(handle, text, idempotency_key=key)
        except direct_posts.MaybeSentError as error:
            raise OSError from error
        except direct_posts.RateLimitedError as error:
            raise BusyServerError(error.seconds) from None
        except direct_posts.UndeliverableError as error:
            raise NotSentError(str(error)) from None
        except MusterError as error:
            raise SenderRefusedError(str(error)) from None

    with mastodon_account(batch.server, unseal(batch.sealed_token)) as account:
        yield post


def open_sender(batch: Batch) -> AbstractContextManager[Post]:
    return by_mastodon(batch) if batch.channel == Batch.Channel.MASTODON else by_mail(batch)
