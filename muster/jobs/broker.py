"""Telling Celery about jobs. The sweep tells it again until they start, so a message may be lost."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from muster.celery import QUEUES, app
from muster.jobs.models import Job

logger = logging.getLogger(__name__)

RESEND_AFTER = timedelta(seconds=15)
MOST_AT_ONCE = 200
# A broker that is down or stuck costs a process one short wait, and is not tried again for a while.
SHORT_TIMEOUTS = {"socket_connect_timeout": 1, "socket_timeout": 1, "max_retries": 0}
BACKOFF_SECONDS = 5
backoff_until = 0.0


def send(runnable: QuerySet[Job]) -> None:
    global backoff_until
    if time.monotonic() < backoff_until or not (jobs := unsent(runnable)):
        return
    # They are marked before sending, or the mark could land on a job that a worker has already postponed.
    Job.objects.filter(pk__in=jobs).update(sent_at=timezone.now())
    try:
        with app.connection_for_write(settings.REDIS_URL, transport_options=SHORT_TIMEOUTS) as connection:
            for pk, queue in jobs.items():
                app.send_task("muster.run_job", [pk], queue=queue, connection=connection, retry=False)
    except (OperationalError, RedisError) as error:
        logger.warning("The broker is out of reach, so jobs wait: %s", error)
        backoff_until = time.monotonic() + BACKOFF_SECONDS
        Job.objects.filter(pk__in=jobs).update(sent_at=None)


def unsent(runnable: QuerySet[Job]) -> dict[int, str]:
    """Return the queue of each job to send, by id. Of the jobs on one subject, only the first can start."""
    stale = timezone.now() - RESEND_AFTER
    jobs, subjects = {}, set()
    for queue in QUEUES:
        oldest = runnable.filter(queue=queue).values_list("pk", "subject", "sent_at")[:MOST_AT_ONCE]
        for pk, subject, sent_at in oldest:
            if not (subject and subject in subjects) and (sent_at is None or sent_at < stale):
                jobs[pk] = queue
            subjects.add(subject)
    return jobs
