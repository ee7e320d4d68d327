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
# A broker that is down or stuck costs a process one short wait, and is then left alone for a while.
IMPATIENT = {"socket_connect_timeout": 1, "socket_timeout": 1, "max_retries": 0}
REST_SECONDS = 5
resting_until = 0.0


def send(runnable: QuerySet[Job]) -> None:
    global resting_until
    if time.monotonic() < resting_until or not (jobs := unsent(runnable)):
        return
    # Marked first: a worker may take the job, and postpone it, before this process writes again.
    Job.objects.filter(pk__in=jobs).update(sent_at=timezone.now())
    try:
        with app.connection_for_write(settings.REDIS_URL, transport_options=IMPATIENT) as connection:
            for pk, queue in jobs.items():
                app.send_task("muster.run_job", [pk], queue=queue, connection=connection, retry=False)
    except (OperationalError, RedisError) as error:
        logger.warning("The broker is out of reach, so jobs wait: %s", error)
        resting_until = time.monotonic() + REST_SECONDS
        Job.objects.filter(pk__in=jobs).update(sent_at=None)


def unsent(runnable: QuerySet[Job]) -> dict[int, str]:
    """The queue of each job to send. Only the first on a subject could start."""
    stale = timezone.now() - RESEND_AFTER
    jobs, subjects = {}, set()
    for queue in QUEUES:
        oldest = runnable.filter(queue=queue).values_list("pk", "subject", "sent_at")[:MOST_AT_ONCE]
        for pk, subject, sent_at in oldest:
            if not (subject and subject in subjects) and (sent_at is None or sent_at < stale):
                jobs[pk] = queue
            subjects.add(subject)
    return jobs
