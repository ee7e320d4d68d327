"""Links that set a new password, and mailing them to those who ask."""

import logging
from contextlib import suppress
from datetime import timedelta

from axes.utils import reset as reset_attempts
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.cache import cache
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode
from redis import RedisError

from muster.errors import MusterError
from muster.jobs.execution import Postponed, Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue, send_to_broker
from muster.web.addresses import site_url
from muster.workspaces.access import Actor, workspaces_of
from muster.workspaces.links import digest
from muster.workspaces.services import default_workspace
from muster.workspaces.tasks import MAIL_RESET

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_RESETS = 300
RETRY_WAITS = [timedelta(seconds=10), *(timedelta(minutes=minutes) for minutes in (1, 5, 15, 60))]


def reset_link(email: str) -> str:
    user = User.objects.filter(username__iexact=email).first()
    if user is None:
        raise MusterError(f"There is no account for {email}.")
    if not user.is_active:
        raise MusterError(
            f"The account {user} is switched off. An operator can undo that in the admin console."
        )
    return link_for(user)


def link_for(user: User) -> str:
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return site_url(reverse("new-password", args=arguments))


def lift_lockout(user: User) -> None:
    """Forget the user's failed sign-ins, which were guesses at a password that has now changed."""
    reset_attempts(username=user.get_username())


def request_mail(user: User) -> None:
    """Queue a job to mail a link, so that neither the page nor its delay shows whether the account exists."""
    subject = f"reset:{user.pk}"
    waiting = Job.objects.filter(subject=subject, state__in=Job.UNFINISHED)
    if waiting.update(due_at=timezone.now()):
        send_to_broker()
    else:
        enqueue(
            Actor.operator(workspaces_of(user).first() or default_workspace()),
            MAIL_RESET,
            "Mail a link that sets a new password",
            {"user": user.pk},
            queue=Job.Queue.SHORT,
            subject=subject,
            visible=False,
        )


def start_cooldown(email: str) -> bool:
    """Start this address's cooldown, or return False if it is in one. This stops a flood of mail."""
    try:
        return cache.add(cooldown_key(email), True, SECONDS_BETWEEN_RESETS)
    except RedisError:  # No job starts without Redis either, and an account has at most one queued.
        return True


def end_cooldown(email: str) -> None:
    with suppress(RedisError):
        cache.delete(cooldown_key(email))


def cooldown_key(email: str) -> str:
    return f"reset:{digest(email.casefold())}"


def mail_link(run: Run) -> None:
    user = User.objects.filter(pk=run.job.arguments["user"], is_active=True).first()
    if user is None:
        return
    body = render_to_string("registration/reset.txt", {"user": user, "link": link_for(user)})
    try:
        send_mail("Reset your Muster password", body, None, [user.email])
    except OSError as error:
        logger.error("The link to reset the password of %s could not be mailed: %s", user, error)
        end_cooldown(user.email)
        failures = run.job.checkpoint.get("failures", 0)
        run.update(checkpoint={"failures": failures + 1})
        if failures >= len(RETRY_WAITS):
            raise MusterError("The mail server did not take the message. The log has its reason.") from None
        raise Postponed(RETRY_WAITS[failures]) from None


def unmailed() -> list[User]:
    """Return the accounts whose latest mail, within a link's lifetime, failed, unless they have signed in."""
    since = timezone.now() - timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
    jobs = Job.objects.filter(kind=MAIL_RESET, created_at__gt=since).order_by("pk")
    latest = {job.arguments["user"]: job for job in jobs}
    refused = [pk for pk, job in latest.items() if job.checkpoint and job.state != Job.State.DONE]
    users = User.objects.filter(pk__in=refused)
    return [user for user in users if not user.last_login or user.last_login <= latest[user.pk].created_at]
