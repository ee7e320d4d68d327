"""Delivery, signed as the Standard Webhooks specification says, so that its libraries can check it."""

import base64
import hmac
import time
from datetime import timedelta

import requests
from django.conf import settings
from django.utils import timezone

from muster.credentials import unseal
from muster.errors import MusterError
from muster.jobs.execution import Postponed, Run, handler
from muster.network import outbound
from muster.webhooks.models import Webhook
from muster.webhooks.services import DELIVER, SECRET_PREFIX

TIMEOUT_SECONDS = 10
WAITS = [timedelta(seconds=10), *(timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 360, 900))]


@handler(DELIVER)
def deliver(run: Run) -> None:
    if (webhook := Webhook.objects.filter(pk=run.job.arguments["webhook"]).first()) is None:
        return
    if not webhook.active:
        raise MusterError("It was not sent, because the webhook had lost its owner.")
    failures = run.job.checkpoint.get("failures", 0)
    try:
        post(webhook, run.job.arguments["id"], run.job.arguments["body"])
    except MusterError as error:
        record_attempt(run, webhook, str(error), failures + 1)
        if failures >= len(WAITS) or isinstance(error, outbound.PrivateAddressError):
            raise
        raise Postponed(WAITS[failures]) from None
    record_attempt(run, webhook, "", failures)


def record_attempt(run: Run, webhook: Webhook, error: str, failures: int) -> None:
    now = timezone.now()
    attempts = [*run.job.checkpoint.get("attempts", []), {"at": now.isoformat(), "error": error}]
    with run.transaction(checkpoint={"failures": failures, "attempts": attempts}):
        Webhook.objects.filter(pk=webhook.pk).update(tried_at=now, error=error)


def post(webhook: Webhook, event_id: str, body: str) -> None:
    """Sign and send a message. Errors omit the address, which may be a credential: any member sees them."""
    sent_at = str(int(time.time()))
    key = base64.b64decode(unseal(webhook.sealed_secret).removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{event_id}.{sent_at}.{body}".encode(), "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": event_id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    private = settings.MUSTER_ALLOW_PRIVATE_ADDRESSES
    try:
        with outbound.session(
            settings.MUSTER_CONTACT, allow_private=private, retries=0, timeout=TIMEOUT_SECONDS
        ) as http:
            status = http.status_of(requests.Request("POST", webhook.url, headers, data=body.encode()))
    except outbound.PrivateAddressError:
        raise outbound.PrivateAddressError(
            "The receiver is not on the public internet, and the operator has not allowed private addresses."
        ) from None
    except requests.exceptions.SSLError:
        raise MusterError(
            "No secure connection could be made to the receiver. Check its certificate."
        ) from None
    except requests.ReadTimeout:
        raise MusterError(f"The receiver did not answer within {TIMEOUT_SECONDS} seconds.") from None
    except (requests.RequestException, ValueError):
        raise MusterError("The receiver could not be reached.") from None
    if 300 <= status < 400:  # Following it would turn the POST into a GET, which delivers nothing.
        raise MusterError(
            f"The receiver answered with a redirect ({status}). Add the address that it leads to."
        )
    if not 200 <= status < 300:
        raise MusterError(f"The receiver answered with status {status}.")
