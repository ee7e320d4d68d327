"""Sending an invitation by e-mail or as a Mastodon direct post."""

import smtplib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from django.conf import settings
from django.core import mail
from django.db.models import Q

from collection.models import Batch, Message, Worker
from collection.services.inviting.message_texts import Letter, Wording, letter_to
from muster.credentials import unseal
from muster.errors import MusterError
from muster.network import outbound
from muster.web.addresses import site_url
from recruit.models import Person
from recruit.sources.live import direct_posts

# A sender sends one message, and returns the seconds to leave before the next.
Sender = Callable[[Message], float]

SMTP_PAUSE_SECONDS = 300
LOOK_UP_SECONDS = 5

REACHABLE: dict[str, Q] = {
    Batch.Channel.EMAIL: Q(person__email__contains="@") | ~Q(mailbox=""),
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


def letter_of(message: Message) -> Letter:
    batch = message.batch
    wording, is_last = Wording(batch.subject, batch.body), message.second_reminder
    return letter_to(message.worker, wording, batch.note, reminder=batch.reminder, is_last=is_last)


def email_of(letter: Letter, worker: Worker, to: str) -> mail.EmailMessage:
    headers = {
        "List-Unsubscribe": f"<{site_url(worker.stop_path)}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    return mail.EmailMessage(letter.subject, letter.text, to=[to], headers=headers)


@contextmanager
def mail_sender() -> Iterator[Sender]:
    connection = mail.get_connection()
    try:
        connection.open()
    except OSError as error:
        raise MusterError(f"The mail server cannot be reached, or refused to sign us in: {error}") from error

    def send(message: Message) -> float:
        email = email_of(letter_of(message), message.worker, message.worker.email)
        # The server's error text is not stored: it may quote the address, which must not outlive an erasure.
        try:
            if not connection.send_messages([email]):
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
        yield send
    finally:
        with suppress(OSError):
            connection.close()


@contextmanager
def mastodon_account(server: str, token: str, timeout: float = 30) -> Iterator[direct_posts.Account]:
    # Requests are not retried, because opt-outs must be checked again before each attempt.
    private = settings.MUSTER_ALLOW_PRIVATE_ADDRESSES
    with outbound.session(settings.MUSTER_CONTACT, allow_private=private, retries=0, timeout=timeout) as http:
        yield direct_posts.Account(http, server, token)


def post_length_limit(server: str, token: str) -> tuple[int, str]:
    """Return the most characters in a direct post, and the words that say whose limit that is."""
    if server:
        with mastodon_account(server, token, LOOK_UP_SECONDS) as account:
            if limit := account.length_limit():
                return limit, f"{account.host} allows"
    return direct_posts.USUAL_LIMIT, "Mastodon usually allows"


def post_length(worker: Worker, letter: Letter) -> int:
    text = direct_posts.addressed(person_of(worker).handle, letter.text)
    return direct_posts.length(text)


@contextmanager
def mastodon_sender(batch: Batch) -> Iterator[Sender]:
    def send(message: Message) -> float:
        worker = message.worker
        text = letter_of(message).text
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
        yield send


def open_sender(batch: Batch) -> AbstractContextManager[Sender]:
    return mastodon_sender(batch) if batch.channel == Batch.Channel.MASTODON else mail_sender()
